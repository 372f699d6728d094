package delivery

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// attempts counts how often each recipient has been tried.
type attempts struct {
	mu    sync.Mutex
	order []string
	count map[string]int
}

func (a *attempts) add(recipient string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.count == nil {
		a.count = map[string]int{}
	}
	a.order = append(a.order, recipient)
	a.count[recipient]++
	return a.count[recipient]
}

func TestTemporaryTroubleLosesNoMail(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for name, test := range map[string]struct {
		step   relaytest.Step
		action relaytest.Action
	}{
		"greylisting":         {relaytest.Rcpt, relaytest.Action{Reply: "451 4.7.1 Try again later"}},
		"throttling":          {relaytest.EndOfData, relaytest.Action{Reply: "454 Throttling failure"}},
		"closing":             {relaytest.Rcpt, relaytest.Action{Reply: "421 4.3.2 Shutting down"}},
		"dropped before DATA": {relaytest.Data, relaytest.Action{Drop: true}},
	} {
		t.Run(name, func(t *testing.T) {
			var tried attempts
			w := db.world(t, 2, 30, at(test.step, func(recipient string) relaytest.Action {
				if tried.add(recipient) <= 2 {
					return test.action
				}
				return relaytest.Action{}
			}))
			w.wantEnd(w.morning(), allSent(30))
		})
	}
}

func TestARelayThatIsDownCostsNoAttempt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 20, always(relaytest.Connect, relaytest.Action{Reply: "421 Busy"}))
	key := w.morning()
	if report := w.pass(key); !strings.Contains(report.Throttled, "421") {
		t.Fatalf("the pass reports %+v", report)
	}
	w.serve(relaytest.Options{})
	w.wantEnd(key, allSent(20))
	for _, mail := range w.deliveries(key) {
		if mail.Attempts != 1 {
			t.Fatalf("%s took %d attempts", mail.CandidateID, mail.Attempts)
		}
	}
}

func TestARelayThatThrottlesEverythingEndsThePass(t *testing.T) {
	t.Parallel()
	var tried atomic.Int32
	w := newWorld(t, 2, 200, at(relaytest.EndOfData, func(string) relaytest.Action {
		tried.Add(1)
		return relaytest.Action{Reply: "454 Daily message quota exceeded"}
	}))
	if report := w.pass(w.morning()); report.Throttled == "" || tried.Load() > 30 {
		t.Fatalf("after %d tries the pass reports %+v", tried.Load(), report)
	}
}

func TestConnectionsAreBoundedAndReused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 300, nil)
	for i := range w.candidates {
		w.candidates[i].Email = fmt.Sprintf("c%d@d%d.example", i, i%20)
	}
	w.serve(relaytest.Options{Security: relaytest.StartTLS, User: "user", Password: "password"})
	w.wantEnd(w.morning(), allSent(300))
	if w.server.Peak() > w.opts.Connections || w.server.Dials() > 30 {
		t.Fatalf("%d connections, %d at once", w.server.Dials(), w.server.Peak())
	}
}

func TestARelayThatAllowsOneConnectionGetsAllMail(t *testing.T) {
	t.Parallel()
	var dials atomic.Int32
	w := newWorld(t, 2, 50, at(relaytest.Connect, func(string) relaytest.Action {
		if dials.Add(1) > 1 {
			return relaytest.Action{Reply: "421 Too many connections"}
		}
		return relaytest.Action{}
	}))
	if report := w.pass(w.morning()); report.Sent != 50 {
		t.Fatalf("the pass reports %+v", report)
	}
}

func TestARecipientsFailureAffectsOnlyThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 20, at(relaytest.Rcpt, func(recipient string) relaytest.Action {
		return relaytest.Action{Reply: map[string]string{
			address(1): "550 5.1.1 <" + recipient + ">: No such user",
			address(2): "552 5.2.2 Mailbox full", address(3): "554 5.7.1 Refused",
		}[recipient]}
	}))
	run := w.match(w.today)
	morning := w.plan(run, "morning")
	w.wantEnd(morning, scout.Tally{Planned: 20, Sent: 17, Failed: 3})
	reason := w.deliveries(morning)[0].Reason.String()
	if !strings.Contains(reason, "5.1.1") || strings.Contains(reason, "@") {
		t.Fatalf("the reason is %q", reason)
	}
	w.serve(relaytest.Options{})
	w.wantEnd(w.plan(run, "evening"), scout.Tally{Planned: 20, Sent: 19, Suppressed: 1})
}

func TestARefusedRecipientDoesNotPauseASlotThatHasOnlyThem(t *testing.T) {
	t.Parallel()
	refusing := at(relaytest.Rcpt, func(recipient string) relaytest.Action {
		return relaytest.Action{Reply: map[string]string{address(3): "554 5.7.1 Refused"}[recipient]}
	})
	w := newWorld(t, 1, 3, refusing)
	run := w.match(w.today)
	w.wantEnd(w.plan(run, "morning"), scout.Tally{Planned: 3, Sent: 2, Failed: 1})
	w.serve(relaytest.Options{Script: refusing})
	w.wantEnd(w.plan(run, "evening"), scout.Tally{Planned: 1, Failed: 1})
}

func TestOurOwnFaultPausesTheSlotAndSuppressesNobody(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	reply := func(step relaytest.Step, text string) func(*world) {
		return func(w *world) {
			w.serve(relaytest.Options{Script: always(step, relaytest.Action{Reply: text})})
		}
	}
	for code, fault := range map[string]func(*world){
		"535": func(w *world) {
			w.serve(relaytest.Options{Security: relaytest.StartTLS, User: "user", Password: "right"})
			w.connect("smtp://user:wrong@" + w.server.Addr())
		},
		"530": reply(relaytest.Mail, "530 5.7.0 Authentication required"),
		"550": reply(relaytest.Rcpt, "550 5.7.1 Relaying denied"),
		"554": reply(relaytest.EndOfData, "554 Message rejected: Email address is not verified"),
	} {
		for _, mails := range []int{1, 40} {
			t.Run(fmt.Sprint(code, "/", mails), func(t *testing.T) {
				w := db.world(t, 2, mails, nil)
				fault(w)
				key := w.morning()
				got := w.dispatch(key)
				explained := strings.Contains(got.Reason.String(), code)
				if got.Status != "paused" || !explained || got.Tally.Pending != mails {
					t.Fatalf("the slot is %+v", got)
				}
				w.serve(relaytest.Options{})
				must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Resume, key))
				w.wantEnd(key, allSent(mails))
			})
		}
	}
}

func TestARelayThatNeverAnswersPausesTheSlot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 200, always(relaytest.EndOfData, relaytest.Action{Drop: true}))
	if got := w.dispatch(w.morning()); got.Status != "paused" || got.Tally.Unknown > unknownsInARow+w.opts.Connections {
		t.Fatalf("the slot is %+v", got)
	}
}

func TestFreshMailGoesBeforeRetries(t *testing.T) {
	t.Parallel()
	var tried attempts
	w := newWorld(t, 2, 10, at(relaytest.Rcpt, func(recipient string) relaytest.Action {
		tried.add(recipient)
		return relaytest.Action{}
	}))
	w.opts.Connections = 1
	key := w.morning()
	retry := []Settlement{{Candidate: 5, State: scout.Pending, RetryIn: time.Microsecond}}
	_, err := w.claim(key, "earlier", 5).Exchange(w.ctx, w.today, retry, nil)
	must(t, err)
	w.wantEnd(key, allSent(10))
	if tried.order[9] != address(5) {
		t.Fatalf("the order was %v", tried.order)
	}
}

func TestOneDomainsTroubleDoesNotSpread(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for name, action := range map[string]relaytest.Action{
		"stalling": {}, "deferring": {Reply: "451 4.7.0 Later"}, "closing": {Reply: "421 4.7.0 Later"},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				stalled   atomic.Int32
				recovered = make(chan struct{})
			)
			w := db.world(t, 2, 300, at(relaytest.Rcpt, func(recipient string) relaytest.Action {
				select {
				case <-recovered:
					return relaytest.Action{}
				default:
				}
				switch {
				case scout.Domain(recipient) != "mail.example":
					return relaytest.Action{}
				case action.Reply == "":
					stalled.Add(1)
					return relaytest.Action{Wait: recovered}
				}
				return action
			}))
			for i := range 100 {
				w.candidates[i*3].Email = fmt.Sprintf("c%d@d%d.example", i, i%7)
			}
			key := w.morning()
			wait := w.start(w.ctx, Order{Slot: key, Claim: "first"})
			w.eventually("the other domains have their mail", func() bool { return w.server.Total() == 100 })
			if held := int(stalled.Load()); held > w.opts.Connections/4 {
				t.Errorf("one domain holds %d connections", held)
			}
			close(recovered)
			wait()
			w.wantEnd(key, allSent(300))
		})
	}
}

func TestADomainEarnsItsLanes(t *testing.T) {
	q := newQueue(8, 4)
	for candidate := range scout.CandidateNum(8) {
		q.add(ledger.DueMail{Candidate: candidate, Domain: "mail.example"})
	}
	q.arrange()
	d := q.domains["mail.example"]
	for _, want := range []int{2, 4} {
		for lane := range 8 {
			q.next(lane)
		}
		if d.held != want {
			t.Fatalf("the domain holds %d lanes, want %d", d.held, want)
		}
		d.accepted = true
	}
}

func TestTheSendRateHoldsAcrossWorkers(t *testing.T) {
	t.Parallel()
	const mails, rate = 60, 40
	w := newWorld(t, 2, mails, nil)
	w.opts.SendRate = rate
	key := w.morning()
	began := time.Now()
	first := w.start(w.ctx, Order{Slot: key, Claim: "a"})
	second := w.start(w.ctx, Order{Slot: key, Claim: "b"})
	for _, wait := range []func() Report{first, second} {
		wait()
	}
	w.wantEnd(key, allSent(mails))
	// A loaded machine can only make this slower.
	if took, least := time.Since(began), (mails-5)*time.Second/rate; took < least {
		t.Fatalf("%d mails took %s, under %s", mails, took, least)
	}
}

// stalling returns a world whose relay withholds the final reply until goOn is closed, and a pass that has reached it.
func stalling(
	t *testing.T, ctx context.Context, stop <-chan struct{},
) (w *world, key scout.SlotKey, goOn chan struct{}, wait func() Report) {
	goOn = make(chan struct{})
	w = newWorld(t, 2, 20, always(relaytest.EndOfData, relaytest.Action{Take: true, Wait: goOn}))
	// A domain that has taken no mail gets half of these.
	w.opts.DomainConnections = 8
	key = w.morning()
	wait = w.start(ctx, Order{Slot: key, Claim: "stalled", Stop: stop})
	w.eventually("every connection is stalled", func() bool { return w.server.Total() == 4 })
	return w, key, goOn, wait
}

func TestStoppingLeavesNothingUnknown(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	w, key, goOn, wait := stalling(t, ctx, nil)
	cancel()
	close(goOn)
	wait()
	if got := w.survey(key).Tally; got != (scout.Tally{Planned: 20, Pending: 16, Sent: 4}) {
		t.Fatal(got)
	}
	w.wantEnd(key, allSent(20))
}

func TestAReplyWithheldPastTheDrainIsUnknown(t *testing.T) {
	t.Parallel()
	stop := make(chan struct{})
	w, key, goOn, wait := stalling(t, t.Context(), stop)
	close(stop)
	wait()
	close(goOn)
	w.wantEnd(key, scout.Tally{Planned: 20, Sent: 16, Unknown: 4})
}

func TestAFrozenWorkerWakesAndRecordsTheTruth(t *testing.T) {
	t.Parallel()
	w, key, goOn, wait := stalling(t, t.Context(), nil)
	if got := w.survey(key, "stalled").Tally; got.Pending != 20 {
		t.Fatalf("with the sender alive: %s", got)
	}
	w.serve(relaytest.Options{})
	if got := w.dispatch(key); got.Tally != (scout.Tally{Planned: 20, Sent: 16, Unknown: 4}) || w.server.Total() != 16 {
		t.Fatalf("with the sender taken for dead: %+v", got)
	}
	close(goOn)
	if report, got := wait(), w.survey(key); report.Sent != 4 || got.Tally != allSent(20) {
		t.Fatalf("the sender woke to report %+v and leave %+v", report, got)
	}
}

func TestPauseResumeAndCancel(t *testing.T) {
	t.Parallel()
	w, key, goOn, wait := stalling(t, t.Context(), nil)
	must(t, w.db.Ledger.PauseSlot(w.ctx, key, reason.Quote("a look")))
	close(goOn)
	wait()
	if w.pass(key); w.server.Total() != 4 || w.survey(key).Due {
		t.Fatalf("a paused slot has sent %d mails", w.server.Total())
	}
	must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Resume, key))
	w.wantEnd(key, allSent(20))

	w, key, goOn, wait = stalling(t, t.Context(), nil)
	must(t, w.db.Ledger.CancelSlot(w.ctx, key))
	close(goOn)
	wait()
	w.wantEnd(key, scout.Tally{Planned: 20, Sent: 4, Expired: 16})
}
