package delivery

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/ledger"
)

func TestTheAllowlistBindsPlansClaimsAndRedrives(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 3, nil)
	run := w.match(w.today)
	morning := w.plan(run, "morning")
	must(t, w.db.Ledger.CancelSlot(w.ctx, morning))
	must(t, w.db.Rollout.SetAllowlist(w.ctx, operator, scout.Allowlist{address(2)}))
	w.redrive(morning, scout.Expired)
	w.wantEnd(morning, scout.Tally{Planned: 3, Sent: 1, Suppressed: 2})
	w.wantLedger(w.plan(run, "evening"), "c2 pending j3 j4")
}

func TestAListedCohortTakesInWhoeverSharesAnAddress(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 4, nil)
	w.candidates[2].Email = address(1)
	must(t, w.db.Rollout.SetCohortList(w.ctx, operator, []string{"c1", "c2", "unknown"}))
	key := w.morning()
	w.wantLedger(key, "c2 pending j1 j2", "c3 pending j1 j2")
	must(t, w.db.Rollout.SetCohortList(w.ctx, operator, []string{"c1"}))
	w.dispatch(key)
	w.wantLedger(key, "c2 suppressed j1 j2", "c3 sent j1 j2")
	cohort, err := w.db.Rollout.Cohort(w.ctx)
	want := []scout.Subject{{CandidateID: "c1", Address: address(1)}, {CandidateID: "c3", Address: address(1)}}
	if err != nil || !slices.Equal(cohort, want) {
		t.Fatal(cohort, err)
	}
}

func TestTheDailyCapHoldsAcrossSlotsAndWorkers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 30, nil)
	must(t, w.db.Rollout.SetDailyCap(w.ctx, operator, scout.Some(20)))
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
	must(t, w.db.Rollout.SetEmployerQuota(w.ctx, operator, "co1", scout.Some(4)))
	key := w.morning()
	w.wantLedger(key, "c1 pending j3", "c2 pending j3", "c3 pending j1", "c4 pending j1", "c5 pending j1")
	w.claim(key, "first", 5)
	must(t, w.db.Rollout.SetEmployerQuota(w.ctx, operator, "co1", scout.Some(3)))
	w.claim(key, "second", 4, 3)
	w.wantLedger(key, "c1 pending j3", "c2 pending j3", "c3 pending j3", "c4 pending j1", "c5 pending j1")
}

func TestAStoppedEmployerIsOutOfTheNextClaim(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 3, nil)
	affiliations := []scout.Affiliation{{CompanyID: "co2", ParentID: "co1"}}
	_, err := w.db.Companies.PutAffiliations(w.ctx, imports.Write, affiliations)
	must(t, err)
	key := w.morning()
	claimer := w.claim(key, "worker", 1)
	for i, stopped := range []bool{true, false} {
		must(t, w.db.Rollout.SetEmployerStopped(w.ctx, operator, "co1", stopped))
		_, err := claimer.Exchange(w.ctx, w.today, nil, []scout.CandidateNum{scout.CandidateNum(i + 2)})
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
	if err := w.db.Ledger.SetShadow(w.ctx, operator, true); !errors.Is(err, ledger.ErrSlotState) {
		t.Fatalf("a trial began in mid-slot: %v", err)
	}
	must(t, w.db.Ledger.CancelSlot(w.ctx, old))
	must(t, w.db.Ledger.SetShadow(w.ctx, operator, true))
	run, morning := w.match(w.today), scout.SlotKey{Date: w.today, Name: "morning"}
	must(t, w.db.Consent.SetFrequency(w.ctx, scout.Subject{CandidateID: "c2", Address: address(2)}, scout.Daily))
	slots := [][2]string{{"morning", "[{1 2} {2 1}]"}, {"evening", "[{3 1}]"}, {"morning", "[{1 2} {2 1}]"}}
	for _, slot := range slots {
		key := scout.SlotKey{Date: w.today, Name: slot[0]}
		must(t, w.slots.Shadow(w.ctx, run.Shadow, key, run.ID))
		packed, err := w.db.Ledger.ShadowPairs(w.ctx, key)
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
	expired := []scout.DeliveryState{scout.Expired}
	_, redriving := w.db.Ledger.Redrive(w.ctx, operator, old, expired, "", time.Now().Add(time.Hour))
	if !errors.Is(opening, ledger.ErrShadow) || !errors.Is(redriving, ledger.ErrShadow) {
		t.Fatal(opening, redriving)
	}

	must(t, w.db.Ledger.SetShadow(w.ctx, operator, false))
	if err := w.slots.Shadow(w.ctx, run.Shadow, morning, run.ID); !errors.Is(err, ledger.ErrTrialEnded) {
		t.Fatal(err)
	}
	if got := w.survey(w.plan(run, "morning")); got.Status != "abandoned" {
		t.Fatalf("a real slot of a shadow run is %+v", got)
	}
	w.dispatch(w.morning())
	w.wantLedger(morning, "c1 sent j2", "c2 sent j1")
}
