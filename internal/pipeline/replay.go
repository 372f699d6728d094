package pipeline

import (
	"context"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// Replay works out a published run's pairs again. It names records by their places in the order of ids.
type Replay struct {
	pipeline         *Pipeline
	run              *scout.Run
	pool             *match.Pool
	candidates, jobs []string
}

// Replay opens a run.
func (p *Pipeline) Replay(ctx context.Context, run *scout.Run) (*Replay, error) {
	pool, err := p.pool(ctx, run)
	if err != nil {
		return nil, err
	}
	candidateIDs, err := p.store.Records.CandidateIDs(ctx)
	if err != nil {
		return nil, err
	}
	jobIDs, err := p.store.Records.JobIDs(ctx)
	if err != nil {
		return nil, err
	}
	return &Replay{p, run, pool, pick(candidateIDs, pool.CandidatesByID), pick(jobIDs, pool.JobsByID)}, nil
}

func pick[T any](items []T, places []uint32) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

// IDs returns those of the run's candidates and open jobs, in order.
func (r *Replay) IDs() (candidates, jobs []string) { return r.candidates, r.jobs }

// MaxParts returns the most that each part would be under some weights, and the run's model.
func (r *Replay) MaxParts(weights scout.Weights) match.Parts { return r.pool.MaxParts(weights) }

// EachAudience calls visit with each of the jobs, and those of its audience who are marked in among.
// The members are valid until visit returns.
func (r *Replay) EachAudience(
	ctx context.Context, jobs []uint32, among []bool, visit func(job uint32, members []match.Member),
) error {
	var members []match.Member
	for page := range slices.Chunk(jobs, exportPage) {
		nums, places := pick(r.pool.JobsByID, page), map[scout.JobNum]uint32{}
		for i, num := range nums {
			places[num] = page[i]
		}
		versions, err := r.pipeline.store.Records.JobsAt(ctx, r.run.Revision, nums)
		if err != nil {
			return err
		}
		scorer, err := r.pipeline.ScorerFor(ctx, r.run, versions...)
		if err != nil {
			return err
		}
		for _, job := range versions {
			members = scorer.Members(members[:0], &job.Job, among)
			visit(places[job.Num], members)
		}
	}
	return nil
}
