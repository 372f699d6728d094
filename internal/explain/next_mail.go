package explain

import (
	"context"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// NextMail is what a slot would plan for a candidate now.
type NextMail struct {
	Jobs []*scout.JobVersion
	// Barred is why the mail would not be sent, if that is so.
	Barred reason.Reason
}

// NextMail asks the planner for a candidate's mail from a run. It returns nil if no job is left for them.
func (e *Explainer) NextMail(ctx context.Context, run *scout.Run, candidate scout.CandidateNum) (*NextMail, error) {
	forecast, err := e.planner.Forecast(ctx, run, run.Date, candidate)
	if err != nil || forecast.Mails[candidate] == nil {
		return nil, err
	}
	planned := forecast.Mails[candidate]
	next := &NextMail{Barred: planned.Barred}
	for _, offer := range planned.Jobs {
		next.Jobs = append(next.Jobs, forecast.Jobs[offer.Job])
	}
	return next, nil
}
