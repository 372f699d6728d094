package delivery

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"scoutmail/internal/reason"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
)

const noSuchUser = "550 5.1.1 User unknown"

// callingDead is a relay that, at one step, calls some mailboxes dead.
func callingDead(step relaytest.Step, dead func(recipient string) bool) script {
	return at(step, func(recipient string) relaytest.Action {
		if dead(recipient) {
			return relaytest.Action{Reply: noSuchUser}
		}
		return relaytest.Action{}
	})
}

func (w *world) suppressions(filter consent.SuppressionFilter) (addresses []string) {
	w.t.Helper()
	must(w.t, w.db.Consent.EachSuppression(w.ctx, filter, func(n consent.Notice) error {
		addresses = append(addresses, n.Address)
		return nil
	}))
	return addresses
}

// wantRelayBlamed runs a slot on two workers, and checks that it pauses with the cause, at no cost to anyone.
func (w *world) wantRelayBlamed(key scout.SlotKey) Standing {
	w.t.Helper()
	other := w.start(w.ctx, Order{Slot: key, Claim: rand.Text()})
	w.pass(key)
	other()
	got := w.dispatch(key)
	if got.Status != "paused" || !strings.Contains(got.Reason.String(), "5.1.1") || got.Tally.Failed > 0 {
		w.t.Fatalf("the slot is %+v", got)
	}
	if suppressed := w.suppressions(consent.SuppressionFilter{}); len(suppressed) > 0 {
		w.t.Fatalf("%d addresses are suppressed", len(suppressed))
	}
	return got
}

func TestABrokenRelayPausesTheSlotAndCostsNobody(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for _, test := range []struct {
		step                         relaytest.Step
		mails, breaksAt, connections int
	}{
		{relaytest.Rcpt, 5, 0, 32}, {relaytest.Rcpt, 5, 4, 1},
		{relaytest.Rcpt, 1000, 0, 32}, {relaytest.Rcpt, 1000, 200, 32},
		{relaytest.EndOfData, 5, 0, 32}, {relaytest.EndOfData, 200, 50, 1},
	} {
		t.Run(fmt.Sprintf("%+v", test), func(t *testing.T) {
			var (
				asked    atomic.Int32
				repaired atomic.Bool
			)
			w := db.world(t, 2, test.mails, callingDead(test.step, func(string) bool {
				return int(asked.Add(1)) > test.breaksAt && !repaired.Load()
			}))
			w.opts.Connections = test.connections
			key := w.morning()
			w.wantRelayBlamed(key)
			if refusals := int(asked.Load()) - test.breaksAt; refusals > 200 {
				t.Errorf("the slot paused after %d refusals", refusals)
			}
			must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Resume, key))
			w.wantRelayBlamed(key)
			repaired.Store(true)
			must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Resume, key))
			w.wantEnd(key, allSent(test.mails))
		})
	}
}

func TestSuspectsOutliveTheirWorker(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 10, callingDead(relaytest.Rcpt, func(recipient string) bool { return recipient == address(2) }))
	key := w.morning()
	var refusals []Settlement
	for _, candidate := range []scout.CandidateNum{1, 2, 3} {
		refusals = append(refusals,
			Settlement{Candidate: candidate, State: scout.Pending, Reason: reason.Quote(noSuchUser), Suspect: true})
	}
	_, err := w.claim(key, "killed", 1, 2, 3).Exchange(w.ctx, w.today, refusals, nil)
	must(t, err)
	w.wantEnd(key, scout.Tally{Planned: 10, Sent: 9, Failed: 1})
	if got := w.suppressions(consent.SuppressionFilter{}); len(got) != 1 || got[0] != address(2) {
		t.Fatalf("the suppressed are %v", got)
	}
}

func TestARoutingFaultForOneDomainCostsNobody(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for name, test := range map[string]struct {
		every      int
		mailedOnce bool
	}{"a large domain": {2, false}, "a smaller one that has taken mail": {10, true}} {
		t.Run(name, func(t *testing.T) {
			w := db.world(t, 4, 200, nil)
			for i := 0; i < 200; i += test.every {
				w.candidates[i].Email = fmt.Sprintf("c%d@lost.example", i)
			}
			run := w.match(w.today)
			if test.mailedOnce {
				w.wantEnd(w.plan(run, "morning"), allSent(200))
			}
			var repaired atomic.Bool
			w.serve(relaytest.Options{Script: callingDead(relaytest.Rcpt, func(recipient string) bool {
				return scout.Domain(recipient) == "lost.example" && !repaired.Load()
			})})
			key := w.plan(run, "evening")
			if got := w.wantRelayBlamed(key); !strings.Contains(got.Reason.String(), "lost.example") {
				t.Fatalf("the reason is %q", got.Reason)
			}
			repaired.Store(true)
			must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Resume, key))
			w.wantEnd(key, allSent(200))
		})
	}
}

func TestAListWithDeadAddressesGoesThrough(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for name, test := range map[string]struct {
		mails, dead, stride int
		address             string
	}{
		"scattered":           {300, 30, 10, "dead%d@mail.example"},
		"in one run":          {400, 80, 1, "dead%d@mail.example"},
		"at one dead domain":  {400, 80, 1, "dead%d@gone.example"},
		"at many dead ones":   {200, 40, 1, "dead@gone%d.example"},
		"most of a tiny slot": {5, 3, 1, "dead%d@mail.example"},
	} {
		t.Run(name, func(t *testing.T) {
			w := db.world(t, 2, test.mails, callingDead(relaytest.Rcpt, func(recipient string) bool {
				return strings.HasPrefix(recipient, "dead")
			}))
			for i := range test.dead {
				w.candidates[i*test.stride].Email = fmt.Sprintf(test.address, i)
			}
			w.wantEnd(w.morning(), scout.Tally{Planned: test.mails, Sent: test.mails - test.dead, Failed: test.dead})
			if got := len(w.suppressions(consent.SuppressionFilter{})); got != test.dead {
				t.Fatalf("%d addresses are suppressed, want %d", got, test.dead)
			}
		})
	}
}

func TestASlotWhoseOnlyMailIsToADeadAddressEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, 1, callingDead(relaytest.Rcpt, func(recipient string) bool { return recipient == address(1) }))
	w.wantEnd(w.morning(), scout.Tally{Planned: 1, Failed: 1})
	if got := w.suppressions(consent.SuppressionFilter{}); len(got) != 0 {
		t.Fatalf("with nothing to show that the relay works, the suppressed are %v", got)
	}
	w.candidates = append(w.candidates, w.candidates[0])
	w.candidates[1].ID, w.candidates[1].Email = "c2", address(2)
	w.wantEnd(w.plan(w.match(w.today), "evening"), scout.Tally{Planned: 2, Sent: 1, Failed: 1})
	if got := w.suppressions(consent.SuppressionFilter{}); len(got) != 1 {
		t.Fatalf("the suppressed are %v", got)
	}
}

func TestHavingNoRouteToAnyonePausesTheSlotAndToOneFailsThem(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for _, reply := range []string{"550 Unrouteable address", "554 5.4.4 Unable to route"} {
		var repaired atomic.Bool
		w := db.world(t, 2, 40, at(relaytest.Rcpt, func(recipient string) relaytest.Action {
			if repaired.Load() && recipient != address(1) {
				return relaytest.Action{}
			}
			return relaytest.Action{Reply: reply}
		}))
		key := w.morning()
		if got := w.dispatch(key); got.Status != "paused" || !strings.Contains(got.Reason.String(), reply) {
			t.Fatalf("the slot is %+v", got)
		}
		repaired.Store(true)
		must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Resume, key))
		w.wantEnd(key, scout.Tally{Planned: 40, Sent: 39, Failed: 1})
		if got := w.suppressions(consent.SuppressionFilter{}); len(got) != 0 {
			t.Fatalf("after %q, the suppressed are %v", reply, got)
		}
	}
}
