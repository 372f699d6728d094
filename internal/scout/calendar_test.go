package scout

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestCalendar(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	at := func(text string) time.Time {
		parsed, err := time.ParseInLocation("2006-01-02 15:04", "2026-"+text, zone)
		if err != nil {
			t.Fatal(err)
		}
		return parsed.UTC()
	}
	calendar := Calendar{
		Zone: zone, Quiet: QuietHours{TimeOfDay{22, 0}, TimeOfDay{7, 30}},
		Blackouts: []Date{DateOf(at("05-05 12:00"), zone)},
	}
	for _, test := range []struct{ now, open, closed string }{
		{"04-01 07:29", "04-01 07:30", "04-01 07:29"},
		{"04-01 07:30", "04-01 07:30", "04-01 22:00"},
		{"04-01 22:00", "04-02 07:30", "04-01 22:00"},
		{"03-07 23:00", "03-08 07:30", "03-07 23:00"}, // the clocks go forward
		{"05-04 23:00", "05-06 07:30", "05-04 23:00"},
		{"05-05 12:00", "05-06 07:30", "05-05 12:00"},
	} {
		now := at(test.now)
		limit := now.AddDate(0, 0, 3)
		open, closed := calendar.NextOpen(now, limit), calendar.NextClosed(now, limit)
		if !open.Equal(at(test.open)) || !closed.Equal(at(test.closed)) {
			t.Errorf("from %s, it opens at %s and closes at %s", test.now, open.In(zone), closed.In(zone))
		}
	}
	if reason := (Calendar{Zone: zone}).Bars(at("04-01 00:00")); reason.Given() {
		t.Errorf("with no quiet hours: %s", reason)
	}
}
