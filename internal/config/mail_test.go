package config

import (
	"strings"
	"testing"
)

func TestMailSettingsNameWhatIsWrong(t *testing.T) {
	for _, test := range []struct{ name, text, mention string }{
		{"slots", " 朝 = 8:00, late-night=21:30", ""},
		{"slots", "morning", "morning=08:00"},
		{"slots", "a=08:00,a=09:00", "two slots"},
		{"slots", "a/b=08:00", "not a slot's name"},
		{"slots", "morning=25:00", "not a time"},
		{"quiet-hours", "None", ""},
		{"quiet-hours", "20:00-24:00", ""},
		{"quiet-hours", "07:00-07:00", "two different times"},
		{"quiet-hours", "22-7", "22:00-07:00"},
		{"blackout-dates", "2026-01-01, 2026-02-30", "2026-02-30"},
		{"send-rate", "-1", "send_rate"},
		{"bounce-address", "bounces+{id}@example.com", ""},
		{"bounce-address", "bounces1{id}@example.com", "not an address"},
		{"bounce-address", "bounces", "not an address"},
		{"smtp-connections", "0", "smtp_connections"},
	} {
		s := New()
		err := s.supply(Value{test.name, test.text})
		if err == nil {
			err = s.Validate()
		}
		if (err == nil) != (test.mention == "") || err != nil && !strings.Contains(err.Error(), test.mention) {
			t.Errorf("%s=%s: %v", test.name, test.text, err)
		}
	}
}
