package main

import (
	"fmt"

	"scoutmail/internal/policy"
	"scoutmail/internal/reputation"
	"scoutmail/internal/store"
)

func (a *app) reputation(db *store.Store) *reputation.Reader {
	return &reputation.Reader{Store: db, Limits: a.settings.Sending.Reputation}
}

// printReputation prints nothing until a report has come, or is missed.
func (a *app) printReputation(s reputation.Summary) {
	reported := s.HardBounces+s.Complaints > 0
	if reported {
		fmt.Fprintf(a.stdout, "Of %s mails in %d days, %.2f%% hard-bounced and %.2f%% drew a complaint.\n",
			commas(s.Mails), policy.ReputationDays, 100*s.Rate(s.HardBounces), 100*s.Rate(s.Complaints))
	}
	for _, why := range s.Warnings {
		fmt.Fprintf(a.stdout, "WARNING: %s.\n", why)
	}
	if reported || s.ReportsMissing {
		fmt.Fprintln(a.stdout)
	}
}
