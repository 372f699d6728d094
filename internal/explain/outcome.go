package explain

import (
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Outcome is what decided whether a pair was mailed: one of these, or the state of its mail. Each stands for one or
// more of the codes in package reason.
type Outcome string

// Why a pair is in no mail.
const (
	Ineligible Outcome = "ineligible"
	OptedOut   Outcome = "opted_out"
	Cooldown   Outcome = "cooldown"
	Outranked  Outcome = "outranked"
	Quota      Outcome = "quota"
	LowScore   Outcome = "low_score"
	LowFit     Outcome = "low_fit"
	// Withheld is any other change since the match, such as a closing, a block or a rejected row.
	Withheld Outcome = "withheld"

	// These are an operator's limits: see scout.Rollout.
	NotAllowed      Outcome = "allowlist"
	OutsideCohort   Outcome = "cohort"
	DailyCap        Outcome = "daily_cap"
	EmployerStopped Outcome = "employer_stopped"
	EmployerQuota   Outcome = "employer_quota"

	// HeldOut is a pair whose candidate an experiment keeps all mail from.
	HeldOut Outcome = "held_out"

	// NotDue is a pair whose candidate it was too early to mail.
	NotDue Outcome = "not_due"
	// Applied and Dismissed are pairs that are never mailed again.
	Applied   Outcome = "applied"
	Dismissed Outcome = "dismissed"

	// SharedAddress is a pair whose mail went to another candidate at the same address.
	SharedAddress Outcome = "shared_address"
	// Waiting is a shortlisted pair that no slot has decided on yet.
	Waiting Outcome = "waiting"
	// NotRecorded is a pair that a date's slots recorded nothing about, and whose run has been pruned.
	NotRecorded Outcome = "not_recorded"
)

var outcomes = map[reason.Code]Outcome{
	reason.Withdrawn:        OptedOut,
	reason.Paused:           OptedOut,
	reason.Unsubscribed:     OptedOut,
	reason.Bounced:          OptedOut,
	reason.Complained:       OptedOut,
	reason.NotDue:           NotDue,
	reason.Applied:          Applied,
	reason.Dismissed:        Dismissed,
	reason.NotAllowed:       NotAllowed,
	reason.OutsideCohort:    OutsideCohort,
	reason.HeldOut:          HeldOut,
	reason.DailyCap:         DailyCap,
	reason.SharedAddress:    SharedAddress,
	reason.EmployerStopped:  EmployerStopped,
	reason.PairCooldown:     Cooldown,
	reason.EmployerCooldown: Cooldown,
	reason.LowScore:         LowScore,
	reason.LowFit:           LowFit,
	reason.TooLittleKnown:   LowFit,
	reason.SameEmployer:     Outranked,
	reason.Outranked:        Outranked,
	reason.Displaced:        Outranked,
	reason.JobQuota:         Quota,
	reason.EmployerQuota:    EmployerQuota,

	reason.JobMonthlyQuota:      Quota,
	reason.JobMonthlyShare:      Quota,
	reason.EmployerMonthlyQuota: EmployerQuota,
	reason.EmployerMonthlyShare: EmployerQuota,
}

// Decision is an outcome, and the facts behind it.
type Decision struct {
	Outcome Outcome       `json:"outcome"`
	Detail  reason.Reason `json:"detail"`
}

// decisionOf returns the decision that one of policy's reasons amounts to.
func decisionOf(why reason.Reason) Decision {
	if outcome, known := outcomes[why.Code]; known {
		return Decision{outcome, why}
	}
	return Decision{Withheld, why}
}

// reached reports whether a mail in a state has gone out, or may have. A trial's mail counts as sent.
func reached(state scout.DeliveryState) bool {
	return state == scout.Sent || state == scout.Unknown || state == scout.Bounced || state == scout.Shadowed
}
