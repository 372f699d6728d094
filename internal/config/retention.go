package config

import (
	"errors"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

// Retention holds the settings of how long data is kept.
type Retention struct {
	PruneAt  scout.TimeOfDay
	Runs     int
	MailDays int
}

func (r *Retention) declare(flags *pflag.FlagSet) {
	parsedVar(flags, &r.PruneAt, "prune-at", "01:00", "time of the scheduled daily prune", scout.ParseTimeOfDay)
	flags.IntVar(&r.Runs, "keep-runs", 3, "published runs whose results are kept")
	flags.IntVar(&r.MailDays, "keep-mail-days", 30,
		"days for which the ledger of mail is kept; cooldowns do not depend on it")
	share(flags, "keep-runs", "keep-mail-days")
}

func (r *Retention) validate() error {
	return errors.Join(within("keep_runs", r.Runs, 1, 1000), within("keep_mail_days", r.MailDays, 1, 3650))
}
