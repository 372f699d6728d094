package config

import (
	"time"

	"github.com/spf13/pflag"
)

// Fallback holds the limit on sending from an earlier run.
type Fallback struct {
	MaxAge time.Duration
}

func (f *Fallback) declare(flags *pflag.FlagSet) {
	flags.DurationVar(&f.MaxAge, "last-run-max-age", 48*time.Hour, "oldest run that mail --from-last-run may send from")
}

func (f *Fallback) validate() error {
	return within("last_run_max_age", f.MaxAge, time.Second, 7*24*time.Hour)
}
