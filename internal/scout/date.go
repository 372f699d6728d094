package scout

import (
	"fmt"
	"time"
)

// Date is a calendar day in the configured zone, counted from 1970-01-01. Adding n moves it n days.
type Date int32

const secondsPerDay = 24 * 60 * 60

// DateOf returns the day on which t falls in zone.
func DateOf(t time.Time, zone *time.Location) Date {
	year, month, day := t.In(zone).Date()
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// ParseDate reads a date written as 2026-04-01.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a date such as 2026-04-01", text)
	}
	return DateOf(t, time.UTC), nil
}

// Start returns the first instant of the day in zone.
func (d Date) Start(zone *time.Location) time.Time {
	return time.Date(1970, time.January, 1+int(d), 0, 0, 0, 0, zone)
}

func (d Date) String() string { return d.Start(time.UTC).Format(time.DateOnly) }

// MarshalText keeps dates readable in workflow histories and JSON output.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDate(string(text))
	return err
}
