package throttle

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Probe is a request that costs a service almost nothing, so that its time measures the service and
// not the size of the work.
type Probe struct {
	Service string
	Ask     func(context.Context) error
}

// Throttle sets a gate's limit from probes.
type Throttle struct {
	Gate   *Gate
	Probes []Probe
	// Slow is the time from which a probe counts as slow. One that fails does too.
	Slow    time.Duration
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

const (
	probeInterval = time.Second
	// timeoutFactor is how many times Slow a probe is waited for.
	timeoutFactor = 8
)

type reading struct {
	took time.Duration
	err  error
}

func (r reading) String() string {
	if r.err != nil {
		return "fails: " + r.err.Error()
	}
	return "answers in " + r.took.Round(time.Millisecond).String()
}

// Run probes until ctx is done. The limit that the gate starts with is the maximum.
func (t *Throttle) Run(ctx context.Context) {
	gauges := func(name, help string) *prometheus.GaugeVec {
		options := prometheus.GaugeOpts{Name: name, Help: help}
		return promauto.With(t.Metrics).NewGaugeVec(options, []string{"dependency"})
	}
	took := gauges("scoutmail_worker_probe_seconds", "How long the latest probe of a service took.")
	throttled := gauges("scoutmail_worker_throttled",
		"1 while the worker takes fewer match steps because of a service.")
	p := newPolicy(t.Gate.Limit(), len(t.Probes))
	ticker := time.NewTicker(probeInterval)
	defer ticker.Stop()
	for {
		readings := t.measure(ctx)
		if ctx.Err() != nil {
			return
		}
		slow := make([]bool, len(readings))
		for i, r := range readings {
			slow[i] = r.err != nil || r.took >= t.Slow
		}
		p.observe(slow)

		var why []string
		for i, probe := range t.Probes {
			blame := 0.0
			if p.blamed[i] {
				blame, why = 1, append(why, fmt.Sprint(probe.Service, " ", readings[i]))
			}
			took.WithLabelValues(probe.Service).Set(readings[i].took.Seconds())
			throttled.WithLabelValues(probe.Service).Set(blame)
		}
		if before := t.Gate.Limit(); p.limit < before {
			t.Log.Warn("taking fewer match steps", "slots", p.limit, "reason", strings.Join(why, "; "))
		} else if p.limit > before {
			t.Log.Info("taking more match steps", "slots", p.limit)
		}
		t.Gate.SetLimit(p.limit)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (t *Throttle) measure(ctx context.Context) []reading {
	ctx, cancel := context.WithTimeout(ctx, timeoutFactor*t.Slow)
	defer cancel()
	readings := make([]reading, len(t.Probes))
	var asking sync.WaitGroup
	for i, probe := range t.Probes {
		asking.Go(func() {
			began := time.Now()
			err := probe.Ask(ctx)
			readings[i] = reading{time.Since(began), err}
		})
	}
	asking.Wait()
	return readings
}
