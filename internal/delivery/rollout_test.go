package delivery

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/testbed"
)

func TestTheAllowlistBindsPlansClaimsAndRedrives(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 3, nil)
	run := w.match(w.today)
	morning := w.plan(run, "morning")
	must(t, w.db.CancelSlot(w.ctx, morning))
	must(t, w.db.SetAllowlist(w.ctx, operator, scout.Allowlist{address(2)}))
	w.redrive(morning, scout.Expired)
	w.wantEnd(morning, scout.Tally{Planned: 3, Sent: 1, Suppressed: 2})
	w.wantLedger(w.plan(run, "evening"), "c2 pending j3 j4")
}

func TestAListedCohortTakesInWhoeverSharesAnAddress(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 4, nil)
	w.candidates[2].Email = address(1)
	must(t, w.db.SetCohortList(w.ctx, operator, []string{"c1", "c2", "unknown"}))
	key := w.morning()
	w.wantLedger(key, "c2 pending j1 j2", "c3 pending j1 j2")
	must(t, w.db.SetCohortList(w.ctx, operator, []string{"c1"}))
	w.dispatch(key)
	w.wantLedger(key, "c2 suppressed j1 j2", "c3 sent j1 j2")
	cohort, err := w.db.Cohort(w.ctx)
	if want := []scout.Subject{{CandidateID: "c1", Address: address(1)}, {CandidateID: "c3", Address: address(1)}}; err != nil || !slices.Equal(cohort, want) {
		t.Fatal(cohort, err)
	}
}

func TestTheDailyCapHoldsAcrossSlotsAndWorkers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 30, nil)
	must(t, w.db.SetDailyCap(w.ctx, operator, scout.Some(20)))
	run := w.match(w.today)
	var waits []func() Report
	for _, key := range []scout.SlotKey{w.plan(run, "morning"), w.plan(run, "evening")} {
		for range 2 {
			waits = append(waits, w.start(w.ctx, Order{Slot: key, Claim: rand.Text()}))
		}
	}
	for _, wait := range waits {
		wait()
	}
	if w.server.Total() != 20 || w.server.Counts()[address(10)] != 0 {
		t.Fatalf("a cap of 20, which is for the best, let through %v", w.server.Counts())
	}
	w.wantLedger(w.plan(run, "night"))
	if tomorrow := w.deliveries(w.plan(w.match(w.today+1), "morning")); len(tomorrow) != 20 {
		t.Fatalf("the next day has %d mails", len(tomorrow))
	}
}

func TestAnEmployersQuotaCoversItsJobsAndImportedHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 5, nil)
	w.jobs[1].CompanyID, w.slots.JobsPerMail = "co1", 1
	w.put()
	w.importHistory("c1", "j2", w.today)
	must(t, w.db.SetEmployerQuota(w.ctx, operator, "co1", scout.Some(4)))
	key := w.morning()
	w.wantLedger(key, "c1 pending j3", "c2 pending j3", "c3 pending j1", "c4 pending j1", "c5 pending j1")
	w.claim(key, "first", 5)
	must(t, w.db.SetEmployerQuota(w.ctx, operator, "co1", scout.Some(3)))
	w.claim(key, "second", 4, 3)
	w.wantLedger(key, "c1 pending j3", "c2 pending j3", "c3 pending j3", "c4 pending j1", "c5 pending j1")
}

func TestAStoppedEmployerIsOutOfTheNextClaim(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 3, nil)
	_, err := w.db.PutAffiliations(w.ctx, store.Write, []scout.Affiliation{{CompanyID: "co2", ParentID: "co1"}})
	must(t, err)
	key := w.morning()
	desk := w.claim(key, "worker", 1)
	for i, stopped := range []bool{true, false} {
		must(t, w.db.SetEmployerStopped(w.ctx, operator, "co1", stopped))
		_, err := desk.Exchange(w.ctx, w.today, nil, []scout.CandidateNum{scout.CandidateNum(i + 2)})
		must(t, err)
	}
	w.wantLedger(key, "c1 pending j1 j2", "c2 pending j3 j4", "c3 pending j1 j2")
}

func TestAnEarlierRunIsPlannedByTheSlotsOwnDate(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 2, nil)
	w.jobs[0].DailyQuota, w.slots.JobsPerMail = scout.Some(1), 1
	yesterday := w.match(w.today - 1)
	w.dispatch(w.plan(yesterday, "morning"))
	key := scout.SlotKey{Date: w.today, Name: "morning"}
	_, err := w.slots.Open(w.ctx, key, time.Now())
	must(t, err)
	must(t, w.slots.Write(w.ctx, key, yesterday.ID))
	w.dispatch(key)
	w.wantLedger(key, "c1 sent j1", "c2 sent j2")
}

func TestAShadowTrialHasLimitsOfItsOwnAndNoWayToRealMail(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 2, nil)
	w.jobs[0].DailyQuota, w.slots.JobsPerMail = scout.Some(1), 1
	old := w.plan(w.match(w.today-1), "morning")
	if err := w.db.SetShadow(w.ctx, operator, true); !errors.Is(err, store.ErrSlotState) {
		t.Fatalf("a trial began in mid-slot: %v", err)
	}
	must(t, w.db.CancelSlot(w.ctx, old))
	must(t, w.db.SetShadow(w.ctx, operator, true))
	run, morning := w.match(w.today), scout.SlotKey{Date: w.today, Name: "morning"}
	must(t, w.db.SetOneADay(w.ctx, scout.Subject{CandidateID: "c2", Address: address(2)}, true))
	for _, slot := range [][2]string{{"morning", "[{1 2} {2 1}]"}, {"evening", "[{3 1}]"}, {"morning", "[{1 2} {2 1}]"}} {
		key := scout.SlotKey{Date: w.today, Name: slot[0]}
		must(t, w.slots.Shadow(w.ctx, run.Shadow, key, run.ID))
		packed, err := w.db.ShadowPairs(w.ctx, key)
		must(t, err)
		var pairs []scout.Pair
		for job, candidates := range packed.Jobs() {
			for candidate := range candidates.All() {
				pairs = append(pairs, scout.Pair{Job: job, Candidate: candidate})
			}
		}
		if fmt.Sprint(pairs) != slot[1] {
			t.Fatalf("the shadow of %s has %v, want %s", key, pairs, slot[1])
		}
	}
	_, opening := w.slots.Open(w.ctx, morning, time.Now())
	_, redriving := w.db.Redrive(w.ctx, operator, old, []scout.DeliveryState{scout.Expired}, "", time.Now().Add(time.Hour))
	if !errors.Is(opening, store.ErrShadow) || !errors.Is(redriving, store.ErrShadow) {
		t.Fatal(opening, redriving)
	}

	must(t, w.db.SetShadow(w.ctx, operator, false))
	if err := w.slots.Shadow(w.ctx, run.Shadow, morning, run.ID); !errors.Is(err, store.ErrTrialEnded) {
		t.Fatal(err)
	}
	if got := w.survey(w.plan(run, "morning")); got.Status != "abandoned" {
		t.Fatalf("a real slot of a shadow run is %+v", got)
	}
	w.dispatch(w.morning())
	w.wantLedger(morning, "c1 sent j2", "c2 sent j1")
}

// TestTheViewsCursorSkipsNoChange follows the view a few rows at a time, while mails end in every way.
func TestTheViewsCursorSkipsNoChange(t *testing.T) {
	t.Parallel()
	const size = 300
	w := newWorld(t, 2, size, nil)
	w.put()
	must(t, w.db.Unsubscribe(w.ctx, scout.Subject{Address: address(9)}, "test"))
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
		slot, err := w.db.Slot(w.ctx, key)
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
	must(t, w.db.CancelSlot(w.ctx, key))
	wantCopied()
	w.redrive(key, scout.Expired)
	first, second := w.start(w.ctx, Order{Slot: key, Claim: "a"}), w.start(w.ctx, Order{Slot: key, Claim: "b"})
	w.eventually("all is sent", func() bool { follow(); return w.server.Total() == size-3 })
	first()
	second()
	wantCopied()
	_, err := frozen.Exchange(w.ctx, w.today, []store.Settlement{{Candidate: 1, State: scout.Sent}}, nil)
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
