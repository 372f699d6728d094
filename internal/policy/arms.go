package policy

import (
	"cmp"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// An arm of an experiment can change only the settings below. Every other rule binds both arms alike.

// MailSize returns the most jobs in a mail to an arm.
func (f *Facts) MailSize(arm scout.Arm) int {
	return cmp.Or(f.Experiment.ChangesOf(arm).JobsPerMail, f.JobsPerMail)
}

func (f *Facts) pacingOf(r *Recipient) scout.Pacing {
	return cmp.Or(f.Experiment.ChangesOf(r.Arm).Pacing, f.Pacing)
}

func (f *Facts) minFitOf(r *Recipient) scout.Fit {
	if own := f.Experiment.ChangesOf(r.Arm).MinFit; own != nil {
		return *own
	}
	return f.MinFit
}

// LeftOut returns why an operator keeps all mail from a recipient, by the rollout or by an experiment.
func (f *Facts) LeftOut(r *Recipient) reason.Reason {
	why := Outside(f.Rollout, r.Address, r.InCohortList)
	if !why.Given() && f.Experiment.ChangesOf(r.Arm).HoldOut {
		return reason.Reason{Code: reason.HeldOut, Name: f.Experiment.Name}
	}
	return why
}

// TakesPart reports whether a recipient who has a shortlist counts in an experiment. Nothing that an arm changes
// may bear on this, or the arms would no longer be alike.
func (f *Facts) TakesPart(r *Recipient) bool {
	return r.Arm != scout.NoArm && !Consent(r.Mailbox, r.Num).Given() &&
		!Outside(f.Rollout, r.Address, r.InCohortList).Given()
}
