package scout

import (
	"slices"
	"time"

	"scoutmail/internal/reason"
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

// BarsDate returns why no mail may go out on a day.
func (c Calendar) BarsDate(date Date) reason.Reason {
	if slices.Contains(c.Blackouts, date) {
		return reason.Reason{Code: reason.Blackout, From: date.String()}
	}
	return reason.Reason{}
}

// Bars returns why no mail may go out at t.
func (c Calendar) Bars(t time.Time) reason.Reason {
	if blackout := c.BarsDate(DateOf(t, c.Zone)); blackout.Given() {
		return blackout
	}
	if hour, minute, _ := t.In(c.Zone).Clock(); c.Quiet.covers(TimeOfDay{hour, minute}) {
		from, until := c.Quiet.From.String(), c.Quiet.Until.String()
		return reason.Reason{Code: reason.QuietHours, From: from, Until: until, Name: c.Zone.String()}
	}
	return reason.Reason{}
}

// NextOpen returns the first instant from t on at which mail may go out, or limit if that is sooner.
func (c Calendar) NextOpen(t, limit time.Time) time.Time { return c.next(t, limit, true) }

// NextClosed returns the first instant from t on at which no mail may go out, or limit if that is sooner.
func (c Calendar) NextClosed(t, limit time.Time) time.Time { return c.next(t, limit, false) }

// next steps by minutes, which stays right across changes of daylight saving time.
func (c Calendar) next(t, limit time.Time, open bool) time.Time {
	for ; t.Before(limit); t = t.Truncate(time.Minute).Add(time.Minute) {
		if c.Bars(t).Given() != open {
			return t
		}
	}
	return limit
}

// LastDate is 9999-12-31, the last that MySQL can store.
const LastDate Date = 2_932_896
