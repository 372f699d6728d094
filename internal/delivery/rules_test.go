package delivery

import (
	"bytes"
	"fmt"
	"net/mail"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/storetest"
)

func TestASlotSendsOnceAndTheEveningRepeatsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 2, nil)
	run := w.match(w.today)
	morning := w.plan(run, "morning")
	w.wantEnd(morning, allSent(2))
	w.pass(w.plan(run, "morning"))
	w.wantEnd(morning, allSent(2))
	w.wantLedger(morning, "c1 sent j1 j2", "c2 sent j1 j2")

	evening := w.plan(run, "evening")
	w.dispatch(evening)
	w.wantLedger(evening, "c1 sent j3", "c2 sent j3")
	night := w.plan(run, "night")
	if got := w.dispatch(night); !got.Ended || got.Tally.Planned != 0 || w.server.Total() != 4 {
		t.Fatalf("with nothing new, the night is %+v and the relay has %d mails", got, w.server.Total())
	}
}

func TestSlotsPlannedSideBySideShareNoPairOrEmployer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 5, 1, nil)
	w.jobs[2].CompanyID = "co1"
	run := w.match(w.today)
	morning, evening := w.plan(run, "morning"), w.plan(run, "evening")
	w.claim(morning, "in flight", 1)
	w.dispatch(evening)
	w.wantLedger(evening, "c1 sent j4 j5")
}

// sendOn records c1's mail as sent on a day.
func (w *world) sendOn(day scout.Date, key scout.SlotKey) {
	w.t.Helper()
	claimer := NewClaimer(w.db, key, "earlier", 0)
	_, err := claimer.Exchange(w.ctx, day, nil, []scout.CandidateNum{1})
	must(w.t, err)
	_, err = claimer.Exchange(w.ctx, day, []Settlement{{Candidate: 1, State: scout.Sent}}, nil)
	must(w.t, err)
}

func TestCooldownsCountFromTheDayTheMailWent(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	// The first slot's date, the day on which it went, and the date of a second that goes now, in days from today.
	for days, want := range map[[3]scout.Date][]string{
		{-6, -6, 0}: nil, {-7, -7, 0}: {"c1 sent j2"}, {-89, -89, 0}: {"c1 sent j2"}, {-90, -90, 0}: {"c1 sent j1"},
		{-200, 0, 0}: nil, {200, -90, 0}: {"c1 sent j1"},
		{0, 0, -200}: nil, {0, 0, 200}: nil, {-7, -7, 200}: {"c1 sent j2"},
	} {
		for _, before := range []string{"the claim", "the plan"} {
			t.Run(fmt.Sprint(int(days[0]), int(days[1]), int(days[2]), " before ", before), func(t *testing.T) {
				w, want := db.world(t, 2, 1, nil), want
				w.jobs[1].CompanyID = "co1"
				second := w.match(w.today + days[2])
				if before == "the claim" {
					if w.plan(second, "second"); want == nil {
						want = []string{"c1 suppressed j1"}
					}
				}
				w.sendOn(w.today+days[1], w.plan(w.match(w.today+days[0]), "first"))
				key := w.plan(second, "second")
				w.dispatch(key)
				w.wantLedger(key, want...)
			})
		}
	}
}

func TestAMatchForAFutureDateEndsNoCooldown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 1, nil)
	w.dispatch(w.morning())
	must(t, w.db.Ledger.FoldLedger(w.ctx))
	key := w.plan(w.match(w.today+200), "morning")
	w.dispatch(key)
	w.wantLedger(key, "c1 sent j3")
}

func TestARedriveStartsOnlyItsOwnCooldownsAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, 2, nil)
	run, then := w.match(w.today), w.today-100
	key := w.plan(w.match(then), "morning")
	w.sendOn(then, key)
	_, err := NewClaimer(w.db, key, "dead", 0).Exchange(w.ctx, then, nil, []scout.CandidateNum{2})
	must(t, err)
	w.survey(key)
	must(t, w.db.Ledger.FoldLedger(w.ctx))
	w.redrive(key, scout.Unknown)
	w.dispatch(key)
	w.wantLedger(key, "c1 sent j1", "c2 sent j1")
	w.wantLedger(w.plan(run, "morning"), "c1 pending j1")
}

func TestChangesAfterThePlanAreHonoured(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	optOut := func(subject scout.Subject, reason scout.OptOutReason, at time.Time) func(*world) {
		return func(w *world) {
			optOuts := []scout.OptOut{{Subject: subject, Reason: reason, At: at}}
			_, err := w.db.Consent.ImportOptOuts(w.ctx, imports.Write, optOuts)
			must(w.t, err)
		}
	}
	exclude := func(e scout.Exclusion) func(*world) {
		return func(w *world) {
			e.CandidateID = "c1"
			_, err := w.db.Consent.ImportExclusions(w.ctx, imports.Write, []scout.Exclusion{e})
			must(w.t, err)
		}
	}
	c1, beforeConsent := scout.Subject{CandidateID: "c1"}, time.Unix(9e8, 0)
	const replaced, suppressed = "c1 sent j2 j3", "c1 suppressed j1 j2"
	for name, test := range map[string]struct {
		change func(*world)
		want   string
	}{
		"unsubscribe": {optOut(c1, scout.Unsubscribe, time.Now()), suppressed},
		"unsubscribe by address": {
			optOut(scout.Subject{Address: address(1)}, scout.Unsubscribe, time.Now()), suppressed,
		},
		"lifted unsubscribe": {optOut(c1, scout.Unsubscribe, beforeConsent), "c1 sent j1 j2"},
		"old complaint":      {optOut(c1, scout.Complaint, beforeConsent), suppressed},
		"excluded job":       {exclude(scout.Exclusion{JobID: "j1"}), replaced},
		"excluded company":   {exclude(scout.Exclusion{CompanyID: "co1"}), replaced},
		"consent withdrawn":  {func(w *world) { w.candidates[0].ConsentedAt = time.Time{} }, suppressed},
		"new address":        {func(w *world) { w.candidates[0].Email = "new@mail.example" }, suppressed},
		"block":              {func(w *world) { w.candidates[0].BlockedCompanies = []string{"co1"} }, replaced},
		"hired":              {func(w *world) { w.candidates[0].CompanyID = "co1" }, replaced},
		"all blocked": {func(w *world) {
			w.candidates[0].BlockedCompanies = []string{"co1", "co2", "co3"}
		}, suppressed},
		"closed":           {func(w *world) { w.jobs[0].Closed = true }, replaced},
		"past its closing": {func(w *world) { w.jobs[0].ClosesAt = time.Now().Add(-time.Minute) }, replaced},
		"quota of none":    {func(w *world) { w.jobs[0].DailyQuota = scout.Some(0) }, replaced},
		"employers merged": {func(w *world) { w.jobs[1].CompanyID = "co1" }, "c1 sent j1 j3"},
		"imported history": {func(w *world) { w.importHistory("c1", "j1", w.today-30) }, replaced},
		"imported employer": {func(w *world) {
			w.jobs = append(w.jobs, scout.Job{ID: "old", CompanyID: "co1", Title: "Old"})
			w.put()
			w.importHistory("c1", "old", w.today-6)
		}, replaced},
		"imported use of a quota": {func(w *world) {
			w.jobs[0].DailyQuota = scout.Some(1)
			w.importHistory("stranger", "j1", w.today)
		}, replaced},
		"block by someone at the same address": {func(w *world) {
			twin := scout.Candidate{ID: "twin", Email: strings.ToUpper(address(1)), CompanyID: "co1"}
			w.candidates = append(w.candidates, twin)
		}, replaced},
	} {
		t.Run(name, func(t *testing.T) {
			w := db.world(t, 3, 1, nil)
			key := w.morning()
			test.change(w)
			w.put()
			w.dispatch(key)
			w.wantLedger(key, test.want)
			w.wantMailOf(test.want)
		})
	}
}

// wantMailOf checks that the relay has exactly the jobs of a ledger line.
func (w *world) wantMailOf(line string) {
	w.t.Helper()
	var text []byte
	for _, message := range w.server.Messages() {
		text = append(text, relaytest.TextPart(w.t, message.Data)...)
	}
	for i := 1; i <= 3; i++ {
		want := strings.Contains(line, "sent") && strings.Contains(line, fmt.Sprint("j", i))
		if got := bytes.Contains(text, fmt.Appendf(nil, "Role %d.", i)); got != want {
			w.t.Errorf("job %d in the mail: %v, want %v", i, got, want)
		}
	}
}

func TestChangesInMidSlotAreHonoured(t *testing.T) {
	t.Parallel()
	reached, goOn := make(chan string, 10), make(chan struct{})
	w := newWorld(t, 4, 5, at(relaytest.EndOfData, func(recipient string) relaytest.Action {
		reached <- recipient
		return relaytest.Action{Wait: goOn}
	}))
	w.opts.Connections = 1
	key := w.morning()
	wait := w.start(w.ctx, Order{Slot: key, Claim: "one"})
	first := <-reached
	w.jobs[0].Closed = true
	w.put()
	var want []string
	for i, c := range w.candidates {
		w.importHistory(c.ID, "j2", w.today-1)
		if want = append(want, c.ID+" sent j3 j4"); c.Email == first {
			want[i] = c.ID + " sent j1 j2"
		}
	}
	close(goOn)
	wait()
	w.wantLedger(key, want...)
}

func TestAQuotaGoesToTheBestAndHoldsAcrossSlots(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 4, nil)
	w.slots.JobsPerMail = 1
	w.jobs[0].DailyQuota = scout.Some(2)
	run := w.match(w.today)
	w.candidates[3].ConsentedAt = time.Time{}
	w.put()
	morning, evening := w.plan(run, "morning"), w.plan(run, "evening")
	w.dispatch(morning)
	w.wantLedger(morning, "c1 sent j2", "c2 sent j1", "c3 sent j1", "c4 suppressed j1")
	w.dispatch(evening)
	w.wantLedger(evening, "c1 suppressed j2", "c2 sent j2", "c3 sent j2", "c4 suppressed j1")
	night := w.plan(run, "night")
	w.wantLedger(night, "c4 suppressed j2")
}

func TestCandidatesAtOneAddressAreOnePerson(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 5, 2, nil)
	w.candidates[1].Email = "C1@Mail.Example"
	w.put()
	w.importHistory("c1", "j1", w.today-30)
	morning := w.morning()
	w.wantEnd(morning, allSent(1))
	w.wantLedger(morning, "c2 sent j2 j3")

	w.candidates[1].ConsentedAt = time.Time{}
	evening := w.plan(w.match(w.today), "evening")
	w.dispatch(evening)
	w.wantLedger(evening, "c1 sent j4 j5")
}

func TestAJobThatDidNotGoOutStaysAvailable(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 3, func(step relaytest.Step, recipient string) relaytest.Action {
		switch {
		case step == relaytest.Rcpt && recipient == address(1):
			return relaytest.Action{Reply: "552 5.2.2 Mailbox full"}
		case step == relaytest.EndOfData && recipient == address(2):
			return relaytest.Action{Take: true, Drop: true}
		}
		return relaytest.Action{}
	})
	w.jobs[0].DailyQuota = scout.Some(3)
	run := w.match(w.today)
	morning := w.plan(run, "morning")
	w.wantEnd(morning, scout.Tally{Planned: 3, Sent: 1, Failed: 1, Unknown: 1})

	w.serve(relaytest.Options{})
	evening := w.plan(run, "evening")
	w.dispatch(evening)
	w.wantLedger(evening, "c1 sent j1 j2")

	w.redrive(morning, scout.Failed)
	w.dispatch(morning)
	w.wantLedger(morning, "c1 suppressed j1 j2", "c2 unknown j1 j2", "c3 sent j1 j2")
}

func TestARedrivenUnknownKeepsItsMessageIDAndStillCounts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 1, always(relaytest.EndOfData, relaytest.Action{Take: true, Drop: true}))
	w.jobs[0].DailyQuota = scout.Some(1)
	run := w.match(w.today)
	key := w.plan(run, "morning")
	w.wantEnd(key, scout.Tally{Planned: 1, Unknown: 1})
	messageID := func() string {
		message, err := mail.ReadMessage(bytes.NewReader(w.server.Messages()[0].Data))
		must(t, err)
		return message.Header.Get("Message-ID")
	}
	first := messageID()

	w.redrive(key, scout.Unknown)
	must(t, w.db.Ledger.CancelSlot(w.ctx, key))
	w.wantLedger(key, "c1 expired j1 j2")
	w.wantLedger(w.plan(run, "evening"))

	w.serve(relaytest.Options{})
	w.redrive(key, scout.Expired)
	w.wantEnd(key, allSent(1))
	w.wantLedger(key, "c1 sent j1 j2")
	if second := messageID(); first == "" || second != first {
		t.Fatalf("the Message-ID was %q and then %q", first, second)
	}
}

func TestFoldingTakesARevisionOnlyForNewPairs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 2, nil)
	key := w.morning()
	fold := func() (revision int64, pairs int) {
		must(t, w.db.Ledger.FoldLedger(w.ctx))
		revision, err := w.db.Revision(w.ctx)
		must(t, err)
		return revision, len(w.history(revision))
	}
	settle := func(claimer *Claimer, candidate scout.CandidateNum, state scout.DeliveryState) {
		_, err := claimer.Exchange(w.ctx, w.today, []Settlement{{Candidate: candidate, State: state}}, nil)
		must(t, err)
	}
	start, _ := fold()
	settle(w.claim(key, "a", 1), 1, scout.Pending)
	if revision, pairs := fold(); revision != start || pairs != 0 {
		t.Fatalf("a claim that was given back made revision %d of %d, with %d pairs", revision, start, pairs)
	}
	claimer := w.claim(key, "b", 1, 2)
	inFlight, _ := fold()
	settle(claimer, 1, scout.Sent)
	if revision, pairs := fold(); revision != inFlight || pairs != 4 {
		t.Fatalf("sending claimed mail made revision %d of %d, with %d pairs", revision, inFlight, pairs)
	}
	settle(claimer, 2, scout.Failed)
	if _, pairs := fold(); pairs != 2 || len(w.history(inFlight)) != 4 {
		t.Fatalf("after a failure history has %d pairs, and the revision before %d", pairs, len(w.history(inFlight)))
	}
}

func (w *world) history(revision int64) (pairs []scout.Pair) {
	blocks, err := storetest.History(w.ctx, w.db, revision, 0)
	must(w.t, err)
	for _, block := range blocks {
		for job, candidates := range block.Pairs.Jobs() {
			for candidate := range candidates.All() {
				pairs = append(pairs, scout.Pair{Job: job, Candidate: candidate})
			}
		}
	}
	return pairs
}
