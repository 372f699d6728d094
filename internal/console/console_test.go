package console

import (
	"log/slog"
	"net/url"
	"testing"
	"time"

	"scoutmail/internal/forecast"
	"scoutmail/internal/health"
	"scoutmail/internal/scout"
)

const secret = "a-secret-that-is-only-for-these-tests"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newConsole has no store, so it serves only what comes before signing in.
func newConsole(t *testing.T, password string) *Console {
	keys, err := NewKeys(secret, password)
	must(t, err)
	c, err := New(Options{
		Keys: keys, URL: &url.URL{Scheme: "https", Host: "console.example"}, Log: slog.New(slog.DiscardHandler),
		Health:    health.NewMonitor(nil),
		Forecasts: forecast.Reader{Calendar: scout.Calendar{Zone: time.UTC}},
	})
	must(t, err)
	return c
}
