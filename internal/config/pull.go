package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// sourceKinds are in the order in which they are pulled: records need their fields and labels, and an opt-out by id
// records the candidate's address.
var sourceKinds = [...]string{
	"fields", "labels", "companies", "jobs", "candidates", "optouts", "exclusions", "history", "outcomes",
}

// Source is one kind's query on the platform's database.
type Source struct {
	Kind, DSN, Query string
	Replace          bool
}

// Pull holds the settings of reading from the platform's database.
type Pull struct {
	SourceMaxAge time.Duration

	dsn     string
	replace []string
	sources [len(sourceKinds)]Source
}

func (p *Pull) declare(flags *pflag.FlagSet) {
	flags.StringVar(&p.dsn, "source-dsn", "",
		"the platform's MySQL, from which sources are pulled before the daily match and each slot")
	for i, kind := range sourceKinds {
		p.sources[i].Kind = kind
		flags.StringVar(&p.sources[i].Query, "source-"+kind, "", "the SELECT that gives "+kind)
		flags.StringVar(&p.sources[i].DSN, "source-"+kind+"-dsn", "", "where to run it (default: source-dsn)")
		share(flags, "source-"+kind)
	}
	parsedVar(flags, &p.replace, "source-replace", "",
		"sources that are complete, so that what they lack is retired: any of jobs, candidates, fields and labels",
		splitList)
	flags.DurationVar(&p.SourceMaxAge, "source-max-age", 6*time.Hour,
		"hold a slot if a source cannot be read and its data is older than this")
	share(flags, "source-replace", "source-max-age")
}

// Sources returns the sources that have a query.
func (p *Pull) Sources() (sources []Source) {
	for _, source := range p.sources {
		if source.Replace = slices.Contains(p.replace, source.Kind); source.DSN == "" {
			source.DSN = p.dsn
		}
		if strings.TrimSpace(source.Query) != "" {
			sources = append(sources, source)
		}
	}
	return sources
}

func (p *Pull) validate() error {
	errs := []error{within("source_max_age", p.SourceMaxAge, 0, 365*24*time.Hour)}
	for _, source := range p.Sources() {
		if source.DSN == "" {
			errs = append(errs, fmt.Errorf("source_%s needs source_dsn", source.Kind))
		}
	}
	for _, kind := range p.replace {
		if !slices.Contains([]string{"jobs", "candidates", "fields", "labels"}, kind) {
			const only = "source_replace lists %q, and may list only jobs, candidates, fields and labels"
			errs = append(errs, fmt.Errorf(only, kind))
		}
	}
	return errors.Join(errs...)
}
