package console

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/words"
)

func TestASlotIsMissedOnlyIfItsScheduleShouldHaveStartedIt(t *testing.T) {
	due := time.Date(2026, 4, 1, 8, 0, 0, 0, time.UTC)
	before, after := due.Add(-time.Hour), due.Add(time.Hour)
	for name, c := range map[string]struct {
		schedule          Schedule
		now               time.Time
		missed, startable bool
	}{
		"still to come":          {Schedule{Since: before}, before, false, false},
		"just due":               {Schedule{Since: before}, due.Add(time.Minute), false, false},
		"overdue":                {Schedule{Since: before}, after, true, true},
		"scheduled afterwards":   {Schedule{Since: after}, after, false, true},
		"fired and then changed": {Schedule{Since: after, Last: due}, after, true, true},
		"paused":                 {Schedule{Since: before, Paused: true}, after, false, true},
	} {
		c.schedule.Name = "morning"
		v := &visit{language: languageFor(words.English), now: c.now}
		key := scout.SlotKey{Date: scout.DateOf(due, time.UTC), Name: "morning"}
		slot := v.upcomingSlot(key, due, reason.Reason{}, &TemporalStatus{Schedules: []Schedule{c.schedule}})
		assert.Equal(t, c.missed, slot.missed, name)
		assert.Equal(t, c.startable, slot.Start != "", name)
		if c.missed {
			first := v.notices(&todayView{Upcoming: []upcomingSlot{slot}}, nil, nil, 0)[0]
			assert.Equal(t, "/#slot-morning", first.Link)
			assert.Contains(t, first.Detail, "scoutmail mail --slot morning")
		}
	}
}

func TestASlotOffersAndAnnouncesOnlyWhatFitsItsState(t *testing.T) {
	card := func(s scout.Slot, pending int) *slotCard {
		s.Run = 1
		return &slotCard{Slot: &s, Tally: &scout.Tally{Pending: pending}}
	}
	sending := card(scout.Slot{State: scout.SlotSending}, 5)
	paused := card(scout.Slot{State: scout.SlotSending, Brake: scout.Paused}, 5)
	assert.Contains(t, sending.Orders(), scout.Pause)
	assert.Empty(t, card(scout.Slot{State: scout.SlotSending}, 0).Orders())
	assert.Empty(t, card(scout.Slot{State: scout.SlotFinished, EndedAt: time.Now()}, 0).Orders())

	assert.True(t, sending.overtook(scout.Pause))
	assert.False(t, sending.overtook(scout.Resume))
	assert.True(t, paused.overtook(scout.Resume))
	assert.False(t, paused.overtook(scout.Pause))
}

func TestUnsentMailHasItsOwnStatesCommonestReasons(t *testing.T) {
	reasons := []ledger.ReasonCount{{State: scout.Suppressed, Mails: 90}}
	for _, mails := range []int{5, 4, 3, 2} {
		reasons = append(reasons, ledger.ReasonCount{State: scout.Failed, Mails: mails})
	}
	rows := unsentOf(&slotCard{Slot: new(scout.Slot), Tally: &scout.Tally{Failed: 14, Suppressed: 90}}, reasons)
	assert.Equal(t, []unsent{{stateCount: stateCount{scout.Failed, 14}, Reasons: reasons[1:4], Others: 2}}, rows)
}

func TestAPlotListsItsValues(t *testing.T) {
	l, last := languageFor(words.English), scout.DateOf(time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC), time.UTC)
	plot := l.dayPlot("plot.sent", last, map[scout.Date]int{last - 2: 7, last: 190_000})
	assert.Equal(t, []plotValue{{"2026-03-30", 7}, {"2026-04-01", 190_000}}, plot.Values)
}
