package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/telemetry"
	"scoutmail/internal/throttle"
	"scoutmail/internal/tracing"
	"scoutmail/starter"
)

// scrapesAtOnce keeps scrapes from taking the connections that opt-outs need.
const scrapesAtOnce = 4

// startTracing must come before any connection is opened.
func (a *app) startTracing(ctx context.Context) error {
	warn := func(err error) { a.log.Warn("cannot export traces", "error", err) }
	stop, err := tracing.Start(ctx, warn)
	if err != nil {
		return fmt.Errorf("reading the OTEL_ variables: %w", err)
	}
	a.closers = append(a.closers, func() {
		limit := 5 * time.Second
		if ctx.Err() != nil {
			limit = time.Second // Draining has had most of the time that a stop allows.
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
		defer cancel()
		if err := stop(ctx); err != nil {
			warn(err)
		}
	})
	return nil
}

// mysqlProbe measures MySQL for the throttle.
func mysqlProbe(db *store.Store) throttle.Probe {
	return throttle.Probe{Service: "MySQL", Ask: func(ctx context.Context) error {
		_, err := db.Revision(ctx)
		return err
	}}
}

// serveMetrics adds /metrics to mux, and returns where to register what it shows.
func serveMetrics(mux *http.ServeMux) prometheus.Registerer {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: scrapesAtOnce}))
	return registry
}

// installation does not wait for Temporal, because the opt-out pages must come up without it.
func (a *app) installation(db *store.Store, s *starter.Starter) *telemetry.Installation {
	o := &a.settings.Observe
	in := &telemetry.Installation{Forecasts: a.forecasts(db), Log: a.log, Demand: telemetry.Demand{
		Idle: o.IdleWorkers, Busy: o.BusyWorkers, Lead: o.ScaleLead,
		Zone: a.settings.Zone, Times: []scout.TimeOfDay{a.settings.Mail.MatchAt},
	}}
	in.Reputation = a.reputation(db)
	for _, slot := range a.settings.Mail.Slots {
		in.Demand.Times = append(in.Demand.Times, slot.At)
	}
	if s != nil {
		in.Temporal = s
	}
	return in
}
