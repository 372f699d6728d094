package console

import (
	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
)

type pairView struct {
	*explain.Pair
	Job       *scout.JobVersion
	Candidate *scout.CandidateVersion
}

func (c *Console) pair(v *visit) (*page, error) {
	ctx := v.Context()
	run, err := c.Store.Runs.CurrentRun(ctx)
	if err != nil {
		return nil, err
	}
	var view pairView
	if view.Pair, err = c.Explainer.Pair(ctx, run, v.Form.Get("candidate"), v.Form.Get("job")); err != nil {
		return nil, err
	}
	if view.Job, err = c.Store.Records.Job(ctx, run.Revision, view.JobID); err == nil {
		view.Candidate, err = c.Store.Records.Candidate(ctx, run.Revision, view.CandidateID)
	}
	return &page{template: "pair", Title: v.t("pair.title"), Body: view}, err
}
