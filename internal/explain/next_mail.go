package explain

import (
	"context"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// NextMail is what a slot would plan for a candidate now.
type NextMail struct {
	// Jobs is empty if no job is left for them.
	Jobs []*scout.JobVersion
	// Barred is why the mail would not be sent, if that is so.
	Barred reason.Reason
	// Decisions is nil for a candidate who has no shortlist.
	Decisions *policy.Decisions
	// Templates is nil unless the candidate's arm in the Experiment has its own.
	Experiment Assignment
	Templates  *scout.Templates
}

// NextMail asks the planner for a candidate's mail from a run.
func (e *Explainer) NextMail(ctx context.Context, run *scout.Run, candidate scout.CandidateNum) (*NextMail, error) {
	forecast, err := e.planner.Forecast(ctx, run, run.Date, candidate)
	if err != nil {
		return nil, err
	}
	next := &NextMail{Decisions: forecast.Decisions[candidate]}
	if planned := forecast.Mails[candidate]; planned != nil {
		next.Barred = planned.Barred
		next.Experiment = assignmentIn(forecast.Experiment, planned.Address)
		next.Templates = forecast.Experiment.ChangesOf(planned.Arm).Templates
		for _, offer := range planned.Jobs {
			next.Jobs = append(next.Jobs, forecast.Jobs[offer.Job])
		}
	}
	return next, nil
}
