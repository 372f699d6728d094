package explain

import (
	"context"
	"slices"
	"time"

	"scoutmail/internal/delivery"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
)

// Due says when a candidate may next be mailed from a run, and why.
type Due = delivery.Due

// Due asks the planner when a candidate is due.
func (e *Explainer) Due(ctx context.Context, run *scout.Run, candidate scout.CandidateNum) (Due, error) {
	return e.planner.Due(ctx, run, candidate)
}

// findSettled answers the questions about pairs that were applied for or dismissed, by anyone at the address.
func (e *Explainer) findSettled(ctx context.Context, questions []*question) error {
	for page := range slices.Chunk(questions, comparePage) {
		var candidates []scout.CandidateNum
		for _, q := range page {
			candidates = append(append(candidates, q.key.candidate), q.key.sharers...)
		}
		responses, err := e.store.Results.Responsiveness(ctx, candidates, time.Now())
		if err != nil {
			return err
		}
		for _, q := range page {
			var activity policy.Activity
			for _, member := range append([]scout.CandidateNum{q.key.candidate}, q.key.sharers...) {
				activity.AddResponses(responses[member])
			}
			if why := activity.Settles(q.key.job); why.Given() {
				q.decision = decisionOf(why)
			}
		}
	}
	return nil
}
