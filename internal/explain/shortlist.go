package explain

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
)

// Warm loads a run's pool, or keeps it loaded, so that the next explanation is quick.
func (e *Explainer) Warm(ctx context.Context, run *scout.Run) error {
	_, err := e.pipeline.ScorerFor(ctx, run)
	return err
}

// Entry is a shortlisted job as its run saw it, and the parts of its score.
type Entry struct {
	Job   *scout.JobVersion
	Score scout.Score
	Parts []Part
}

// Shortlist explains a candidate's shortlist, best first.
func (e *Explainer) Shortlist(ctx context.Context, run *scout.Run, candidate scout.CandidateNum) ([]Entry, error) {
	shortlists, err := e.store.Runs.Shortlists(ctx, run.ID, []scout.CandidateNum{candidate})
	shortlist := shortlists[candidate]
	if err != nil || len(shortlist) == 0 {
		return nil, err
	}
	nums := make([]scout.JobNum, len(shortlist))
	for i, job := range shortlist {
		nums[i] = job.Job
	}
	jobs, err := e.store.Records.JobsAt(ctx, run.Revision, nums)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(jobs, func(a, b *scout.JobVersion) int {
		return slices.Index(nums, a.Num) - slices.Index(nums, b.Num)
	})
	scorer, err := e.pipeline.ScorerFor(ctx, run, jobs...)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(jobs))
	for i, job := range jobs {
		parts := scorer.Parts(&job.Job, candidate)
		entries[i] = Entry{job, parts.Total(), namedParts(parts)}
	}
	return entries, nil
}
