package delivery

import (
	"strings"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

func TestMailThatOutlivesItsSlotExpires(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 3, always(relaytest.Rcpt, relaytest.Action{Reply: "451 4.3.0 Later"}))
	key := w.morning()
	w.opts.RetryDelay = time.Hour
	w.pass(key)
	if got := w.survey(key); got.Due || got.Wait < time.Minute {
		t.Fatalf("deferred mail is not left to wait: %+v", got)
	}
	w.exec(`UPDATE deliveries SET next_attempt_at = NOW(6)`)
	w.exec(`UPDATE slots SET expires_at = NOW(6)`)
	w.serve(relaytest.Options{})
	w.pass(key)
	w.wantEnd(key, scout.Tally{Planned: 3, Expired: 3})
	reason := w.deliveries(key)[0].Reason.String()
	if !strings.Contains(reason, "ran out") || !strings.Contains(reason, "451") {
		t.Fatalf("the reason is %q", reason)
	}
}

func TestTheCalendarBindsEverySend(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	hour := time.Now().UTC().Hour()
	today := scout.DateOf(time.Now(), time.UTC)
	quiet := scout.QuietHours{From: scout.TimeOfDay{Hour: hour}, Until: scout.TimeOfDay{Hour: (hour + 3) % 24}}
	for mention, calendar := range map[string]scout.Calendar{
		"quiet hours": {Zone: time.UTC, Quiet: quiet},
		"blackout":    {Zone: time.UTC, Blackouts: []scout.Date{today, today + 1}},
	} {
		w := db.world(t, 2, 3, nil)
		key, open := w.morning(), w.slots.Calendar
		w.slots.Calendar, w.opts.Calendar = calendar, calendar
		if w.pass(key); w.server.Dials() != 0 {
			t.Fatalf("mail went out in spite of %s", mention)
		}
		if got := w.survey(key); got.Due || !strings.Contains(got.Reason.String(), mention) {
			t.Fatalf("the slot is %+v", got)
		}
		evening := scout.SlotKey{Date: today, Name: "evening"}
		slot, err := w.slots.Open(w.ctx, evening, time.Now())
		if err != nil || !slot.Ended() || !strings.Contains(slot.Reason.String(), mention) {
			t.Fatalf("a slot with no time to send is %+v, %v", slot, err)
		}
		w.slots.Calendar, w.opts.Calendar = open, open
		w.wantEnd(key, allSent(3))
	}
}

func TestAStaleTriggerSendsNothingAndUndoesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 3, nil)
	key := scout.SlotKey{Date: w.today, Name: "morning"}
	open := func(age time.Duration, want scout.SlotState) {
		t.Helper()
		if slot, err := w.slots.Open(w.ctx, key, time.Now().Add(-age)); err != nil || slot.State != want {
			t.Fatalf("a trigger %s old leaves %+v, %v", age, slot, err)
		}
	}
	open(2*time.Hour, scout.SlotAbandoned)
	open(0, scout.SlotWaiting)
	open(2*time.Hour, scout.SlotWaiting)
	w.wantEnd(w.morning(), allSent(3))
	open(0, scout.SlotFinished)
}

func TestTheFirstSlotToRealPeopleIsHeld(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 6, 3, nil)
	run := w.match(w.today)
	trial := w.plan(run, "trial")
	must(t, w.db.Ledger.ConfirmSlot(w.ctx, trial))
	w.dispatch(trial)

	w.serve(relaytest.Options{})
	w.opts.TestRelay = false
	key := w.plan(run, "morning")
	got := w.dispatch(key)
	why := got.Reason.String()
	explained := strings.Contains(why, "3 mails") && strings.Contains(why, w.server.Addr())
	if got.Status != "held" || !explained || w.server.Dials() != 0 {
		t.Fatalf("the slot is %+v", got)
	}
	if w.db.Ledger.OrderSlot(w.ctx, operator, scout.Resume, key) == nil {
		t.Fatal("resuming lifted a hold")
	}
	must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Release, key))
	w.wantEnd(key, allSent(3))
	if got := w.dispatch(w.plan(run, "evening")); got.Tally != allSent(3) {
		t.Fatalf("the next slot is %+v", got)
	}
}

func TestASlotOfAnOddRunIsHeld(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 3, nil)
	run := w.oddRun()
	key := w.plan(run, "morning")
	must(t, w.db.Ledger.ConfirmSlot(w.ctx, key))
	if w.pass(key); w.server.Total() != 0 || w.survey(key).Status != "held" {
		t.Fatalf("the slot is %+v", w.survey(key))
	}
	must(t, w.db.Ledger.OrderSlot(w.ctx, operator, scout.Release, key))
	w.wantEnd(key, allSent(3))
	if got := w.dispatch(w.plan(run, "evening")); got.Tally != allSent(3) {
		t.Fatalf("the run's next slot is %+v", got)
	}
}
