package delivery

import (
	"testing"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/storetest"
)

func TestASenderStopsWhenItsLedgerGoesBack(t *testing.T) {
	w := newWorld(t, 2, 3, nil)
	key := w.morning()
	claimer := w.claim(key, "sender", 1)
	_, err := claimer.Exchange(w.ctx, w.today, []Settlement{{Candidate: 1, State: scout.Sent}}, nil)
	must(t, err)
	w.exec(`UPDATE deliveries d, slots s SET d.state = 'pending', s.changes = 0`)
	result, err := claimer.Exchange(w.ctx, w.today, nil, []scout.CandidateNum{1})
	if err != nil || !result.Closed || len(result.Claims) > 0 {
		t.Fatalf("after a restore the sender got %+v: %v", result, err)
	}
}

func TestForgettingInTheMiddleOfASlot(t *testing.T) {
	w := newWorld(t, 2, 4, nil)
	key := w.morning()
	claimer := w.claim(key, "sender", 1)
	for _, id := range []string{"c1", "c2", "c3"} {
		forgetting, err := storetest.BeginForgetting(w.ctx, w.db, "tester", id)
		must(t, err)
		if id != "c3" {
			must(t, w.db.Retention.EraseRecords(w.ctx, forgetting.Candidate))
		}
	}
	_, err := claimer.Exchange(w.ctx, w.today, []Settlement{{Candidate: 1, State: scout.Sent}}, nil)
	must(t, err)
	got := w.dispatch(key).Tally
	if got != (scout.Tally{Planned: 4, Sent: 2, Suppressed: 2}) || w.server.Counts()[address(4)] != w.server.Total() {
		t.Fatalf("the slot ended with %s, and the relay has %v", got, w.server.Counts())
	}
}
