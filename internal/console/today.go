package console

import (
	"net/url"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// startGrace is how long after its time a slot may take to appear.
const startGrace = 5 * time.Minute

type todayView struct {
	Date scout.Date
	// Notices are the worst first. There is always one.
	Notices []notice
	// Run is the latest, and nil before the first.
	Run      *runCard
	Slots    []*slotCard
	Upcoming []upcomingSlot
	Plots    []*columnPlot
	limits
	reputation *reputationView
}

// upcomingSlot is one of today's that has not started.
type upcomingSlot struct {
	Name string
	At   time.Time
	// Why says what it waits for.
	Why    string
	missed bool
	// Start leads to the order that starts it by hand. It is empty unless its time has passed.
	Start string
}

func (c *Console) today(v *visit) (*page, error) {
	ctx, view := v.Context(), &todayView{Date: scout.DateOf(v.now, c.zone)}
	diagnosis := c.Health.Latest()
	runs, err := c.Store.Runs.RecentRuns(ctx, 10*recentDays)
	if err != nil {
		return nil, err
	}
	if len(runs) > 0 {
		if view.Run, err = c.runCard(v, runs[0]); err != nil {
			return nil, err
		}
	}
	slots, err := c.Store.Ledger.SlotsSince(ctx, view.Date-recentDays+1)
	if err != nil {
		return nil, err
	}
	cards, err := c.slotCards(v, slots)
	if err != nil {
		return nil, err
	}
	sent := map[scout.Date]int{}
	for _, card := range cards {
		if card.Tally != nil {
			sent[card.Date] += card.Tally.Sent
		}
		if card.Date == view.Date || !card.Ended() {
			view.Slots = append(view.Slots, card)
		}
	}
	if view.limits, err = c.limits(ctx, view.Date); err != nil {
		return nil, err
	}
	if len(runs) > 0 && !v.counting {
		pairs := v.pairsPlot(view.Date, view.rollout.Shadow != 0, runs)
		view.Plots = []*columnPlot{v.dayPlot("plot.sent", view.Date, sent), pairs}
	}
	if view.reputation, err = c.readReputation(v); err != nil {
		return nil, err
	}
	status, _ := c.temporalStatus(v.countCtx) // The diagnosis reports an outage.
	view.Upcoming = c.upcoming(v, view, status)
	view.Notices = v.notices(view, status, diagnosis, sent[view.Date])
	return &page{template: "today", Tab: "today", Title: v.t("nav.today"), Live: true, Body: view}, nil
}

func (c *Console) upcoming(v *visit, view *todayView, status *TemporalStatus) (slots []upcomingSlot) {
	year, month, day := v.now.In(c.zone).Date()
	for _, slot := range c.Forecasts.Slots {
		key := scout.SlotKey{Date: view.Date, Name: slot.Name}
		if slices.ContainsFunc(view.Slots, func(s *slotCard) bool { return s.SlotKey == key }) ||
			slices.ContainsFunc(view.Shadows, func(s *scout.ShadowSlot) bool { return s.SlotKey == key }) {
			continue
		}
		due := time.Date(year, month, day, slot.At.Hour, slot.At.Minute, 0, 0, c.zone)
		slots = append(slots, v.upcomingSlot(key, due, c.Forecasts.Calendar.BarsDate(view.Date), status))
	}
	return slots
}

func (v *visit) upcomingSlot(
	key scout.SlotKey, due time.Time, barred reason.Reason, status *TemporalStatus,
) upcomingSlot {
	u, overdue := upcomingSlot{Name: key.Name, At: due}, v.now.Sub(due) > startGrace
	switch schedule := status.schedule(key.Name); {
	case barred.Given():
		u.Why = v.sentence(barred)
		return u
	case status == nil:
		return u
	case schedule == nil:
		u.Why = v.t("today.unscheduled")
	case schedule.Paused:
		u.Why = v.t("today.schedule_paused")
	case schedule.Since.After(due) && schedule.Last.Before(due):
		u.Why = v.t("today.before_schedule")
	case overdue:
		u.Why, u.missed = v.t("today.missed"), true
	default:
		u.Why = v.t("today.scheduled")
	}
	if overdue {
		u.Start = "/do/start-slot?" + url.Values{"date": {key.Date.String()}, "slot": {key.Name}}.Encode()
	}
	return u
}

func (p *TemporalStatus) schedule(name string) *Schedule {
	if p == nil {
		return nil
	}
	if i := slices.IndexFunc(p.Schedules, func(s Schedule) bool { return s.Name == name }); i >= 0 {
		return &p.Schedules[i]
	}
	return nil
}
