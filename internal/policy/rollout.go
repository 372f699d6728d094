package policy

import (
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Outside returns why the rollout leaves an address out. listed reports that its list names someone who has it.
func Outside(rollout *scout.Rollout, address string, listed bool) reason.Reason {
	switch {
	case !rollout.Allowlist.Allows(address):
		return reason.Of(reason.NotAllowed)
	case !InCohort(rollout, address, listed):
		return reason.Of(reason.OutsideCohort)
	}
	return reason.Reason{}
}

// InCohort reports whether the rollout's cohort takes in an address, whatever the allowlist says.
func InCohort(rollout *scout.Rollout, address string, listed bool) bool {
	if rollout.Listed {
		return listed
	}
	return rollout.Share.Holds(address)
}

// Stopped reports whether an operator has stopped a company, or one above it.
func Stopped(rollout *scout.Rollout, company string, companies scout.CompanyTree) bool {
	return len(rollout.Employers) > 0 && companies.Covers(company, func(id string) bool {
		return rollout.Employers[id].Stopped
	})
}
