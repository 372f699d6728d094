package scout

import (
	"fmt"
	"time"
)

// Month is a calendar month in the configured zone, known by its first day.
type Month Date

const monthLayout = "2006-01"

// Month returns the month that the day is in.
func (d Date) Month() Month { return Month(d - Date(d.Start(time.UTC).Day()) + 1) }

// ParseMonth reads a month written as 2026-04.
func ParseMonth(text string) (Month, error) {
	t, err := time.Parse(monthLayout, text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a month such as 2026-04", text)
	}
	return DateOf(t, time.UTC).Month(), nil
}

// Add returns the month that is n months later.
func (m Month) Add(n int) Month {
	return Month(DateOf(m.First().Start(time.UTC).AddDate(0, n, 0), time.UTC))
}

// First returns the month's first day.
func (m Month) First() Date { return Date(m) }

// Last returns the month's last day.
func (m Month) Last() Date { return m.Add(1).First() - 1 }

func (m Month) String() string { return m.First().Start(time.UTC).Format(monthLayout) }
