package config

import (
	"errors"
	"time"

	"github.com/spf13/pflag"
)

// Observe holds the settings of health, metrics and scaling.
type Observe struct {
	WorkerAddr  string
	SlowProbe   time.Duration
	IdleWorkers int
	BusyWorkers int
	ScaleLead   time.Duration
}

func (o *Observe) declare(flags *pflag.FlagSet) {
	parsedVar(flags, &o.WorkerAddr, "worker-addr", "",
		"where a worker serves /healthz, /readyz and /metrics (default: nowhere)", parseOptionalAddr)
	flags.DurationVar(&o.SlowProbe, "slow-probe", 250*time.Millisecond,
		"a worker takes fewer match steps while trivial requests to MySQL or Solr take this long")
	flags.IntVar(&o.IdleWorkers, "idle-workers", 1,
		"workers that scoutmail_desired_workers asks for between matches and slots")
	flags.IntVar(&o.BusyWorkers, "busy-workers", 2, "workers that it asks for before and during them")
	flags.DurationVar(&o.ScaleLead, "scale-lead", 15*time.Minute, "how long before a match or slot it rises")
}

func (o *Observe) validate() error {
	return errors.Join(
		within("slow_probe", o.SlowProbe, 10*time.Millisecond, time.Minute),
		within("idle_workers", o.IdleWorkers, 0, 1000),
		within("busy_workers", o.BusyWorkers, max(o.IdleWorkers, 1), 1000),
		within("scale_lead", o.ScaleLead, 0, 12*time.Hour),
	)
}

func parseOptionalAddr(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	return parseAddr(text)
}
