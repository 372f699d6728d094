package scout

import (
	"fmt"
	"regexp"
	"slices"
	"time"
)

// TimeOfDay is a reading of the clock in the configured zone.
type TimeOfDay struct {
	Hour, Minute int
}

// ParseTimeOfDay reads a time written as 08:00.
func ParseTimeOfDay(text string) (TimeOfDay, error) {
	t, err := time.Parse("15:04", text)
	if err != nil {
		return TimeOfDay{}, fmt.Errorf("%q is not a time of day such as 08:00", text)
	}
	return TimeOfDay{t.Hour(), t.Minute()}, nil
}

func (t TimeOfDay) String() string { return fmt.Sprintf("%02d:%02d", t.Hour, t.Minute) }

func (t TimeOfDay) minutes() int { return t.Hour*60 + t.Minute }

// SlotTime is a slot's name and when it is scheduled each day.
type SlotTime struct {
	Name string
	At   TimeOfDay
}

var slotName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]{0,31}$`)

// CheckSlotName reports why name cannot name a slot.
func CheckSlotName(name string) error {
	if !slotName.MatchString(name) {
		return fmt.Errorf("%q is not a slot's name: use up to 32 letters, digits, - and _", name)
	}
	return nil
}

// QuietHours is the part of each day, from From up to Until, in which no mail goes out. It may span
// midnight. The zero value is no quiet at all.
type QuietHours struct {
	From, Until TimeOfDay
}

// Covers reports whether t falls in the quiet hours.
func (q QuietHours) Covers(t TimeOfDay) bool {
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
	if hour, minute, _ := t.In(c.Zone).Clock(); c.Quiet.Covers(TimeOfDay{hour, minute}) {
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
