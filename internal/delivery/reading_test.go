package delivery

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/testbed"
)

// TestTheViewsCursorSkipsNoChange follows the view a few rows at a time, while mails end in every way.
func TestTheViewsCursorSkipsNoChange(t *testing.T) {
	t.Parallel()
	const size = 300
	w := newWorld(t, 2, size, nil)
	w.put()
	must(t, w.db.Consent.Unsubscribe(w.ctx, scout.Subject{Address: address(9)}, "test"))
	key, db := w.morning(), w.sql()
	defer db.Close()
	const query = `SELECT change_id, scout_id, state FROM scout_deliveries WHERE change_id >= %d ORDER BY change_id LIMIT 45`
	var cursor int64
	copied := map[string]scout.DeliveryState{}
	page := func() {
		rows, err := db.Query(fmt.Sprintf(query, cursor))
		must(t, err)
		defer rows.Close()
		for rows.Next() {
			var id, state string
			must(t, rows.Scan(&cursor, &id, &state))
			copied[id] = scout.DeliveryState(state)
		}
		must(t, rows.Err())
	}
	follow := func() {
		for before := int64(-1); before != cursor; page() {
			before = cursor
		}
	}
	wantCopied := func() {
		t.Helper()
		follow()
		slot, err := w.db.Ledger.Slot(w.ctx, key)
		must(t, err)
		for _, mail := range w.deliveries(key) {
			for _, job := range mail.Jobs {
				if got := copied[slot.ScoutID(mail.Candidate, job.Job)]; got != mail.State {
					t.Fatalf("%s is %s, and the copy says %q", mail.CandidateID, mail.State, got)
				}
			}
		}
	}
	frozen := w.claim(key, "frozen", 1, 2)
	w.survey(key)
	must(t, w.db.Ledger.CancelSlot(w.ctx, key))
	wantCopied()
	w.redrive(key, scout.Expired)
	first, second := w.start(w.ctx, Order{Slot: key, Claim: "a"}), w.start(w.ctx, Order{Slot: key, Claim: "b"})
	w.eventually("all is sent", func() bool { follow(); return w.server.Total() == size-3 })
	first()
	second()
	wantCopied()
	_, err := frozen.Exchange(w.ctx, w.today, []ledger.Settlement{{Candidate: 1, State: scout.Sent}}, nil)
	must(t, err)
	wantCopied()

	w.exec(`ANALYZE TABLE deliveries, candidates`)
	for _, access := range testbed.Explain(t, w.dsn, fmt.Sprintf(query, cursor)) {
		if access.Rows > 25 {
			t.Errorf("reading from the cursor takes %+v", access)
		}
	}
}

func TestLookupShowsThingsAsTheyStoodThen(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, 1, nil)
	w.jobs[0].Skills, w.candidates[0].Skills = []string{"Go"}, []string{"go"}
	w.dispatch(w.morning())
	w.jobs[0].Title, w.candidates[0].Skills, w.candidates[0].ConsentedAt, w.candidates[0].Email = "Other", nil, time.Time{}, address(2)
	w.put()
	w.exec(`DELETE FROM shortlists`)
	w.exec(`DELETE FROM runs`)

	found, err := explain.Lookup(w.ctx, w.db, " C1@Mail.example", "jobs.example")
	must(t, err)
	mail := found.Mails[0]
	if job := mail.Jobs[0]; mail.State != scout.Sent || mail.ConsentedAt.Unix() != 1e9 || job.Title != "Role 1." || job.Score != 900_001 ||
		!slices.Equal(job.Reasons, []string{"shared skills: Go"}) {
		t.Fatalf("%+v", mail)
	}
	if found, err = explain.Lookup(w.ctx, w.db, "<"+mail.MessageID+">", "jobs.example"); err != nil || found.Address != address(1) || len(found.Mails) != 1 {
		t.Fatal(found, err)
	}
	if _, err = explain.Lookup(w.ctx, w.db, "c1", "jobs.example"); !errors.Is(err, explain.ErrLookup) {
		t.Fatal(err)
	}
}
