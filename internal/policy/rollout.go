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

// WarmUpCap returns a day's cap in a warm-up that began at first mails. busiest is the most mails that an earlier day
// of the warm-up has sent. Receivers judge by the mail that they have seen, so a quiet day earns no growth.
func WarmUpCap(first int, growth scout.Share, busiest int) int {
	whole := int(scout.Everyone)
	// Rounding up lets a small cap grow too.
	return max(first, busiest+(busiest*int(growth)+whole-1)/whole)
}
