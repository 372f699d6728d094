package config

import (
	"errors"
	"math"
	"time"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

// Allocation holds the settings of a slot's plan.
type Allocation struct {
	minScore, minFit float64
	SpreadExposure   bool
	Pacing           scout.Pacing
	LastRunMaxAge    time.Duration
	RematchWait      time.Duration
}

func (a *Allocation) declare(flags *pflag.FlagSet) {
	flags.Float64Var(&a.minScore, "min-score", 0, "lowest score, from 0 to 100, at which a job is mailed")
	parsedVar(flags, &a.Pacing, "pacing", string(scout.PacingAdaptive),
		"adaptive mails each person as often as their activity and their jobs call for; off mails in every slot",
		scout.ParsePacing)
	flags.Float64Var(&a.minFit, "min-fit", float64(scout.FairFit),
		"how well, from 0 to 100, a job's work must suit a person to be mailed; 0 turns it off")
	flags.BoolVar(&a.SpreadExposure, "spread-exposure", true,
		"find a place in some mail for jobs that have reached nobody for a week")
	flags.DurationVar(&a.LastRunMaxAge, "last-run-max-age", 48*time.Hour,
		"oldest run that mail --from-last-run may send from")
	flags.DurationVar(&a.RematchWait, "rematch-wait", 5*time.Minute,
		"longest wait of a slot for a new match after imports; 0 sends from the day's run")
	share(flags, "min-score", "pacing", "min-fit", "spread-exposure", "last-run-max-age", "rematch-wait")
}

func (a *Allocation) validate() error {
	return errors.Join(
		within("min_score", a.minScore, 0, 100),
		within("min_fit", a.minFit, 0, 100),
		within("last_run_max_age", a.LastRunMaxAge, time.Second, 7*24*time.Hour),
		within("rematch_wait", a.RematchWait, 0, 12*time.Hour),
	)
}

// MinScore returns the lowest score at which a job is mailed.
func (a *Allocation) MinScore() scout.Score {
	return scout.Score(math.Round(a.minScore / 100 * float64(scout.MaxScore)))
}

// MinFit returns the lowest fit at which a job is mailed.
func (a *Allocation) MinFit() scout.Fit { return scout.Fit(math.Ceil(a.minFit)) }
