package delivery

import (
	"fmt"
	"testing"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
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
	const query = `SELECT change_id, scout_id, state FROM scout_deliveries
		WHERE change_id >= %d ORDER BY change_id LIMIT 45`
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
	_, err := frozen.Exchange(w.ctx, w.today, []Settlement{{Candidate: 1, State: scout.Sent}}, nil)
	must(t, err)
	wantCopied()

	w.exec(`ANALYZE TABLE deliveries, candidates`)
	for _, access := range testbed.Explain(t, w.dsn, fmt.Sprintf(query, cursor)) {
		if access.Rows > 25 {
			t.Errorf("reading from the cursor takes %+v", access)
		}
	}
}

// MailedThenChanged mails one candidate, and then changes or removes all that the mail was made from.
func MailedThenChanged(t *testing.T) *store.Store {
	w := newWorld(t, 1, 1, nil)
	job, candidate := &w.jobs[0], &w.candidates[0]
	job.Skills, candidate.Skills = []string{"Go"}, []string{"go"}
	w.dispatch(w.morning())
	job.Title = "Other"
	candidate.Skills, candidate.ConsentedAt, candidate.Email = nil, time.Time{}, address(2)
	w.put()
	w.exec(`DELETE FROM shortlists`)
	w.exec(`DELETE FROM runs`)
	return w.db
}
