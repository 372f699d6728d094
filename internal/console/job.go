package console

import (
	"context"
	"errors"

	"scoutmail/internal/explain"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

type jobView struct {
	*scout.JobVersion
	Open bool
	// MailedToday is what the job has used of its quota.
	MailedToday int
	// Employer has the limits of the company itself. Stopped reports a stop on it or on a company above it.
	Employer scout.EmployerLimit
	Stopped  bool
	// Funnel is nil if the published run did not know the job.
	Funnel *explain.Job
	Best   []scoredLabel
}

type scoredLabel struct {
	records.Label
	Score scout.Score
}

// latest returns a record as it is now or, if it is retired, as the published run saw it. run may be nil.
func latest[R any](ctx context.Context, db *store.Store, run *scout.Run, id string,
	read func(context.Context, int64, string) (*R, error)) (record *R, retired bool, err error) {
	revision, err := db.Revision(ctx)
	if err != nil {
		return nil, false, err
	}
	if record, err = read(ctx, revision, id); errors.Is(err, sqldb.ErrNotFound) && run != nil {
		record, err = read(ctx, run.Revision, id)
		retired = true
	}
	return record, retired, err
}

func (c *Console) job(v *visit) (*page, error) {
	ctx := v.Context()
	run, err := present(c.Store.Runs.CurrentRun(ctx))
	if err != nil {
		return nil, err
	}
	job, retired, err := latest(ctx, c.Store, run, v.Form.Get("id"), c.Store.Records.Job)
	if err != nil {
		return nil, err
	}
	view := &jobView{JobVersion: job, Open: !retired && job.OpenAt(v.now)}
	if view.MailedToday, err = c.Store.Ledger.MailsOfJob(ctx, scout.DateOf(v.now, c.zone), job.Num); err != nil {
		return nil, err
	}
	if view.Employer, view.Stopped, err = c.employerLimit(ctx, job.CompanyID); err != nil {
		return nil, err
	}
	if run != nil {
		if view.Funnel, err = present(c.Explainer.Job(ctx, run, job.ID)); err == nil {
			view.Best, err = c.bestFor(ctx, run, job.Num)
		}
	}
	return &page{template: "job", Title: job.Title, Body: view}, err
}

func (c *Console) employerLimit(ctx context.Context, company string) (own scout.EmployerLimit, stopped bool, err error) {
	rollout, err := c.Store.Rollout.Rollout(ctx)
	if err != nil || len(rollout.Employers) == 0 {
		return own, false, err
	}
	revision, err := c.Store.Revision(ctx)
	if err != nil {
		return own, false, err
	}
	companies, err := c.Store.Companies.CompanyParents(ctx, revision)
	return rollout.Employers[company], policy.Stopped(rollout, company, companies), err
}

func (c *Console) bestFor(ctx context.Context, run *scout.Run, job scout.JobNum) ([]scoredLabel, error) {
	const shown = 25
	audience, err := present(pointerTo(c.Store.Runs.Audience(ctx, run.ID, job)))
	if err != nil || audience == nil {
		return nil, err
	}
	best := audience.Best[:min(len(audience.Best), shown)]
	nums := make([]scout.CandidateNum, len(best))
	for i, member := range best {
		nums[i] = member.Candidate
	}
	labels, err := c.Store.Records.CandidateLabels(ctx, nums)
	var scored []scoredLabel
	for _, member := range best {
		if label, known := labels[member.Candidate]; known {
			scored = append(scored, scoredLabel{label, member.Score})
		}
	}
	return scored, err
}
