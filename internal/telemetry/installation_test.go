package telemetry

import (
	"log/slog"
	"net/http/httptest"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/forecast"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

func TestCancelledMailIsNotCountedAsExpired(t *testing.T) {
	tally := scout.Tally{Planned: 7, Failed: 2, Expired: 5}
	if got := byState(&scout.Slot{}, tally); got[scout.Expired] != 5 || got[scout.Cancelled] != 0 {
		t.Errorf("a slot that ran out counts %v", got)
	}
	got := byState(&scout.Slot{Cancelled: true}, tally)
	if got[scout.Expired] != 0 || got[scout.Cancelled] != 5 || got[scout.Failed] != 2 {
		t.Errorf("a cancelled slot counts %v", got)
	}
}

func TestWorkersAreNotScaledDownWhileMySQLCannotBeRead(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	db, err := store.Open("nobody@tcp(" + gone.Listener.Addr().String() + ")/scoutmail")
	require.NoError(t, err)
	defer db.Close()
	registry := prometheus.NewRegistry()
	registry.MustRegister(&Installation{
		Forecasts: forecast.Reader{Store: db}, Demand: Demand{Idle: 1, Busy: 8}, Log: slog.New(slog.DiscardHandler),
	})
	families, err := registry.Gather()
	require.NoError(t, err)
	values := map[string]float64{}
	for _, family := range families {
		values[family.GetName()] = family.GetMetric()[0].GetGauge().GetValue()
	}
	require.Equal(t, map[string]float64{"scoutmail_desired_workers": 8, "scoutmail_service_up": 0}, values)
}
