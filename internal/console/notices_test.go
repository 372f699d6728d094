package console

import (
	"strings"
	"testing"
	"time"

	"scoutmail/internal/forecast"
	"scoutmail/internal/health"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

func TestTheDayInOneSentence(t *testing.T) {
	v, now := &visit{language: newConsole(t, "").languages[words.English]}, time.Now()
	slot := func(s scout.Slot, tally scout.Tally, finish time.Time) *todayView {
		s.Name = "morning"
		card := &slotCard{Slot: &s, Tally: &tally, Finish: finish, Deadline: now.Add(time.Hour)}
		return &todayView{Slots: []*slotCard{card}}
	}
	run := func(r scout.Run, f *forecast.Forecast) *todayView {
		return &todayView{Run: &runCard{Run: &r, Report: forecast.Report{Forecast: f}}}
	}
	sending, finished := scout.Slot{State: scout.SlotSending}, scout.Slot{State: scout.SlotFinished, EndedAt: now}
	for _, c := range []struct {
		view    *todayView
		workers int
		tone    tone
		says    string
	}{
		{&todayView{}, 1, idle, "No match has run"},
		{run(scout.Run{State: scout.RunPublished}, nil), 1, idle, "No mail has gone"},
		{run(scout.Run{State: scout.RunFailed}, nil), 1, bad, "failed"},
		{run(scout.Run{}, &forecast.Forecast{Finish: now}), 1, busy, "on time"},
		{run(scout.Run{}, &forecast.Forecast{Slot: "morning", Misses: true}), 1, bad, "not be ready for the morning"},
		{slot(sending, scout.Tally{Sent: 5}, now), 1, busy, "on time"},
		{slot(sending, scout.Tally{Sent: 5}, now), 0, bad, "No worker"},
		{slot(sending, scout.Tally{Sent: 5}, now.Add(2*time.Hour)), 1, bad, "will not finish"},
		{slot(scout.Slot{Brake: scout.HeldFirst}, scout.Tally{}, time.Time{}), 1, warn, "is held"},
		{slot(finished, scout.Tally{Sent: 5}, time.Time{}), 1, good, "1,200 sent"},
		{slot(finished, scout.Tally{Sent: 5, Unknown: 2}, time.Time{}), 1, warn, "2 unknown"},
		{slot(finished, scout.Tally{Expired: 5}, time.Time{}), 1, bad, "nothing sent"},
		{&todayView{Upcoming: []upcomingSlot{{Name: "evening", missed: true}}}, 1, bad, "has not started"},
	} {
		var diagnosis health.Diagnosis
		if c.workers == 0 {
			diagnosis = diagnosisOf(t, reason.NoWorker)
		}
		first := v.notices(c.view, nil, diagnosis, 1200*len(c.view.Slots))[0]
		if first.Tone != c.tone || !strings.Contains(first.Text, c.says) {
			t.Errorf("got %+v, want %s and %q", first, c.tone, c.says)
		}
	}
}
