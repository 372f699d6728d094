package scout

import (
	"fmt"
	"slices"
	"time"
)

// QuietHours is the part of each day, from From up to Until, in which no mail goes out. It may span
// midnight. The zero value is no quiet at all.
type QuietHours struct {
	From, Until TimeOfDay
}

// covers reports whether t falls in the quiet hours.
func (q QuietHours) covers(t TimeOfDay) bool {
	const day = 24 * 60
	return (t.minutes()-q.From.minutes()+day)%day < (q.Until.minutes()-q.From.minutes()+day)%day
}

// Calendar says when mail may go out.
type Calendar struct {
	Zone      *time.Location
	Quiet     QuietHours
	Blackouts []Date
}

// BarsDate returns why no mail may go out on a day, or "" if it may.
func (c Calendar) BarsDate(date Date) string {
	if slices.Contains(c.Blackouts, date) {
		return fmt.Sprintf("%s is a blackout date", date)
	}
	return ""
}

// Bars returns why no mail may go out at t, or "" if it may.
func (c Calendar) Bars(t time.Time) string {
	if reason := c.BarsDate(DateOf(t, c.Zone)); reason != "" {
		return reason
	}
	if hour, minute, _ := t.In(c.Zone).Clock(); c.Quiet.covers(TimeOfDay{hour, minute}) {
		return fmt.Sprintf("quiet hours are %s-%s in %s", c.Quiet.From, c.Quiet.Until, c.Zone)
	}
	return ""
}

// NextOpen returns the first instant from t on at which mail may go out, or limit if that is sooner.
func (c Calendar) NextOpen(t, limit time.Time) time.Time { return c.next(t, limit, true) }

// NextClosed returns the first instant from t on at which no mail may go out, or limit if that is sooner.
func (c Calendar) NextClosed(t, limit time.Time) time.Time { return c.next(t, limit, false) }

// next steps by minutes, which stays right across changes of daylight saving time.
func (c Calendar) next(t, limit time.Time, open bool) time.Time {
	for ; t.Before(limit); t = t.Truncate(time.Minute).Add(time.Minute) {
		if (c.Bars(t) == "") == open {
			return t
		}
	}
	return limit
}
