package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"scoutmail/internal/scout"
)

// sourceKinds are in the order in which they are pulled: an opt-out by id records the candidate's address.
var sourceKinds = [...]string{"companies", "jobs", "candidates", "optouts", "exclusions", "history"}

// Source is one kind's query on the platform's database.
type Source struct {
	Kind, DSN, Query string
	Replace          bool
}

// Keeping holds the settings of where data comes from, and how long it stays.
type Keeping struct {
	SourceMaxAge time.Duration
	PruneAt      scout.TimeOfDay
	Runs         int
	MailDays     int

	dsn     string
	replace []string
	sources [len(sourceKinds)]Source
}

func (k *Keeping) declare(flags *pflag.FlagSet) {
	flags.StringVar(&k.dsn, "source-dsn", "", "the platform's MySQL, from which sources are pulled before the daily match and each slot")
	for i, kind := range sourceKinds {
		k.sources[i].Kind = kind
		flags.StringVar(&k.sources[i].Query, "source-"+kind, "", "the SELECT that gives "+kind)
		flags.StringVar(&k.sources[i].DSN, "source-"+kind+"-dsn", "", "where to run it (default: source-dsn)")
	}
	parsedVar(flags, &k.replace, "source-replace", "", "sources that are complete, so that what they lack is retired: jobs, candidates or both", splitList)
	flags.DurationVar(&k.SourceMaxAge, "source-max-age", 6*time.Hour, "hold a slot if a source cannot be read and its data is older than this")
	parsedVar(flags, &k.PruneAt, "prune-at", "01:00", "time of the scheduled daily prune", scout.ParseTimeOfDay)
	flags.IntVar(&k.Runs, "keep-runs", 3, "published runs whose results are kept")
	flags.IntVar(&k.MailDays, "keep-mail-days", 30, "days for which the ledger of mail is kept; cooldowns do not depend on it")
}

// Sources returns those that have a query.
func (k *Keeping) Sources() (sources []Source) {
	for _, source := range k.sources {
		if source.Replace = slices.Contains(k.replace, source.Kind); source.DSN == "" {
			source.DSN = k.dsn
		}
		if strings.TrimSpace(source.Query) != "" {
			sources = append(sources, source)
		}
	}
	return sources
}

func (k *Keeping) validate() error {
	errs := []error{
		within("source_max_age", k.SourceMaxAge, 0, 365*24*time.Hour),
		within("keep_runs", k.Runs, 1, 1000),
		within("keep_mail_days", k.MailDays, 1, 3650),
	}
	for _, source := range k.Sources() {
		if source.DSN == "" {
			errs = append(errs, fmt.Errorf("source_%s needs source_dsn", source.Kind))
		}
	}
	for _, kind := range k.replace {
		if kind != "jobs" && kind != "candidates" {
			errs = append(errs, fmt.Errorf("source_replace lists %q, and may list only jobs and candidates", kind))
		}
	}
	return errors.Join(errs...)
}
