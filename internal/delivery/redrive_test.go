package delivery

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/ledger"
)

// oddRun returns a run that has far fewer pairs than the one before it.
func (w *world) oddRun() *scout.Run {
	w.match(w.today - 1)
	run := w.match(w.today)
	w.exec(`UPDATE runs SET state = 'published', jobs = 100, candidates = 1000, pairs = IF(id = ?, 10, 5000)`, run.ID)
	return run
}

func (w *world) wantHeld(key scout.SlotKey, mention string) {
	w.t.Helper()
	before := w.server.Total()
	w.pass(key)
	got := w.survey(key)
	if got.Status != "held" || !strings.Contains(got.Reason.String(), mention) || w.server.Total() != before {
		w.t.Fatalf("%d mails went, and the slot is %+v", w.server.Total()-before, got)
	}
}

// migrateAgain drops what the release before this one did not store, and upgrades twice, as after an interruption.
func (w *world) migrateAgain() {
	w.exec(`ALTER TABLE slots DROP COLUMN hold, DROP COLUMN cancelled, DROP COLUMN redriven`)
	for range 2 {
		w.exec(`DELETE FROM goose_db_version WHERE version_id >= 13`)
		must(w.t, w.db.Migrate(w.ctx))
	}
}

func TestAHoldComesBackWithARedrive(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	cancel := func(w *world, key scout.SlotKey) { must(w.t, w.db.Ledger.CancelSlot(w.ctx, key)) }
	runOut := func(w *world, key scout.SlotKey) {
		w.exec(`UPDATE slots SET expires_at = NOW(6)`)
		w.survey(key)
	}
	for name, test := range map[string]struct {
		end     func(*world, scout.SlotKey)
		upgrade bool
		mention string
	}{
		"cancelled":                   {cancel, false, "eligible pairs"},
		"ran out":                     {runOut, false, "eligible pairs"},
		"cancelled before an upgrade": {cancel, true, "may have been held"},
		"ran out before an upgrade":   {runOut, true, "eligible pairs"},
	} {
		t.Run(name, func(t *testing.T) {
			w := db.world(t, 6, 3, nil)
			w.exec(`DELETE FROM audit_log`)
			run := w.oddRun()
			key := w.plan(run, "morning")
			if test.end(w, key); test.upgrade {
				w.migrateAgain()
			}
			w.redriveOnly(key, "c1", scout.Expired)
			must(t, w.db.Ledger.ConfirmSlot(w.ctx, key))
			for _, order := range []scout.SlotOrder{scout.Pause, scout.Resume} {
				if err := w.db.Ledger.OrderSlot(w.ctx, operator, order, key); !errors.Is(err, ledger.ErrSlotState) {
					t.Fatalf("%s on a held slot: %v", order, err)
				}
			}
			w.wantHeld(key, test.mention)
			must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Release, key))
			w.wantEnd(key, scout.Tally{Planned: 3, Sent: 1, Expired: 2})

			// Releasing one mail has judged neither the rest nor the run.
			w.wantHeld(w.plan(run, "evening"), "eligible pairs")
			w.redrive(key, scout.Expired)
			w.wantHeld(key, test.mention)
			must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Release, key))
			w.wantEnd(key, allSent(3))
			if got := w.dispatch(w.plan(run, "night")); got.Tally != allSent(3) {
				t.Fatalf("after the whole slot was released, the next is %+v", got)
			}
		})
	}
}

func TestCancelledMailStaysCancelled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 3, nil)
	key := w.morning()
	must(t, w.db.Ledger.CancelSlot(w.ctx, key))
	w.redriveOnly(key, "c2", scout.Expired)
	got := w.dispatch(key)
	if got.Status != "cancelled" || got.Tally != (scout.Tally{Planned: 3, Sent: 1, Expired: 2}) {
		t.Fatalf("the slot is %+v", got)
	}
	states := []scout.DeliveryState{scout.Failed, scout.Expired}
	_, err := w.db.Ledger.Redrive(w.ctx, operator, key, states, "", time.Now().Add(time.Hour))
	if !errors.Is(err, ledger.ErrSlotState) {
		t.Fatalf("a bulk redrive of expired mail: %v", err)
	}
	w.redriveOnly(key, "", scout.Cancelled)
	if got := w.dispatch(key); got.Status != "finished" || got.Tally != allSent(3) {
		t.Fatalf("the slot is %+v", got)
	}
}

func TestAYesForATestRelayDoesNotCoverARedriveToRealPeople(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 3, at(relaytest.Rcpt, func(string) relaytest.Action {
		return relaytest.Action{Reply: "552 5.2.2 Full"}
	}))
	key := w.morning()
	must(t, w.db.Ledger.ConfirmSlot(w.ctx, key))
	w.wantEnd(key, scout.Tally{Planned: 3, Failed: 3})
	w.serve(relaytest.Options{})
	w.opts.TestRelay = false
	w.redrive(key, scout.Failed)
	w.wantHeld(key, "first ever")
}

func TestSuppressionsAreChosenBySlotTimeAndDomain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 4, nil)
	w.candidates[3].Email = "c4@other.example"
	run := w.match(w.today)
	send := func(name string, dead ...string) *scout.Slot {
		isDead := func(recipient string) bool { return slices.Contains(dead, recipient) }
		w.serve(relaytest.Options{Script: callingDead(relaytest.Rcpt, isDead)})
		key := w.plan(run, name)
		w.dispatch(key)
		slot, err := w.db.Ledger.Slot(w.ctx, key)
		must(t, err)
		return slot
	}
	morning, evening := send("morning", address(1)), send("evening", address(2))
	complainer := scout.Subject{Address: "c4@other.example"}
	must(t, w.db.Consent.Suppress(w.ctx, complainer, scout.Complaint, consent.FromWebhook))
	must(t, w.db.Consent.Unsubscribe(w.ctx, scout.Subject{Address: address(3)}, consent.FromPage))
	for want, filter := range map[string]consent.SuppressionFilter{
		"c1@mail.example":                  {Slot: morning},
		"c2@mail.example c4@other.example": {Slot: evening},
		"c2@mail.example":                  {Since: evening.OpenedAt, Reason: scout.Bounce},
		"c1@mail.example c2@mail.example":  {Domain: "mail.example"},
		"":                                 {Until: morning.OpenedAt},
	} {
		if got := strings.Join(w.suppressions(filter), " "); got != want {
			t.Errorf("%q chooses %q, want %q", filter, got, want)
		}
	}
	eveningBounces := consent.SuppressionFilter{Slot: evening, Reason: scout.Bounce}
	lifted, err := w.db.Consent.LiftSuppressions(w.ctx, operator, eveningBounces)
	if left := w.suppressions(consent.SuppressionFilter{}); err != nil || lifted != 1 || len(left) != 2 {
		t.Fatalf("lifted %d, and left %v: %v", lifted, left, err)
	}
	w.serve(relaytest.Options{})
	w.redrive(evening.SlotKey, scout.Failed)
	if w.dispatch(evening.SlotKey); w.server.Counts()[address(2)] != 1 {
		t.Fatalf("the redrive sent %v", w.server.Counts())
	}
}
