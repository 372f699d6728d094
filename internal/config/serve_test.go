package config

import "testing"

func TestLinksToRealPeopleNeedHTTPS(t *testing.T) {
	const test, real = "smtp://127.0.0.1:1025", "smtp://relay.example"
	for _, c := range []struct {
		relay, url string
		safe       bool
	}{
		{real, "https://jobs.example", true}, {real, "http://jobs.example", false},
		{real, "http://localhost.jobs.example", false},
		{real, "http://127.0.0.1:8081", true}, {real, "http://[::1]", true}, {test, "http://jobs.example", true},
		{real, "", false},
	} {
		s := New()
		s.Services.SMTPURL, s.Mail.TestRelay, s.Mail.PublicURL, s.Mail.Secret = c.relay, test, c.url, "secret"
		if err := s.CheckLinks(); (err == nil) != c.safe {
			t.Errorf("%q through %s: %v", c.url, c.relay, err)
		}
	}
}
