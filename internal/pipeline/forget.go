package pipeline

import (
	"context"
	"math"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// Erase removes from every store all who have been forgotten and are not yet erased, and counts them.
// No match may be running. It is safe to repeat.
func (p *Pipeline) Erase(ctx context.Context, progress Progress) (int, error) {
	nums, err := p.store.Retention.Unerased(ctx)
	if err != nil || len(nums) == 0 {
		return 0, err
	}
	if err := p.store.Retention.DropUnpublishedRuns(ctx); err != nil {
		return 0, err
	}
	for i, num := range nums {
		progress(i, len(nums))
		if err := p.erase(ctx, num); err != nil {
			return i, err
		}
	}
	return len(nums), nil
}

func (p *Pipeline) erase(ctx context.Context, num scout.CandidateNum) error {
	runs, err := p.store.Runs.KeptRuns(ctx)
	if err != nil {
		return err
	}
	// The runs go first, since it takes the keyword sets to tell which audiences the candidate is in.
	for _, run := range runs {
		if err := p.eraseFromRun(ctx, run, num); err != nil {
			return err
		}
	}
	// A run that was pruned meanwhile was passed over, and may not be gone yet.
	if err := p.store.Retention.DropUnpublishedRuns(ctx); err != nil {
		return err
	}
	if err := p.store.Retention.EraseFromKeywordSets(ctx, num); err != nil {
		return err
	}
	if err := p.store.Retention.EraseRecords(ctx, num); err != nil {
		return err
	}
	if err := p.solr.Purge(ctx, num); err != nil {
		return err
	}
	return p.store.Retention.FinishErasure(ctx, num)
}

func (p *Pipeline) eraseFromRun(ctx context.Context, run *scout.Run, num scout.CandidateNum) error {
	// A pipeline of its own, since the pool that it caches is about to be edited.
	private := New(p.store, nil)
	defer private.pools.drop()
	replay, err := private.Replay(ctx, run)
	if err != nil || !replay.pool.Has(num) {
		return err
	}
	pool := replay.pool
	places, among := make([]uint32, len(pool.JobsByID)), make([]bool, len(pool.CandidatesByID))
	for place := range places {
		places[place] = uint32(place)
	}
	among[pool.IDOrders[num]] = true
	var eligible []scout.JobNum
	if err := replay.EachAudience(ctx, places, among, func(place uint32, members []match.Member) {
		if len(members) > 0 {
			eligible = append(eligible, pool.JobsByID[place])
		}
	}); err != nil {
		return err
	}
	jobs, err := p.store.Records.JobsBetween(ctx, run.Revision, 0, math.MaxUint32)
	if err != nil {
		return err
	}
	pool.Forget(num, jobs)
	encoded, err := pool.Encode()
	if err != nil {
		return err
	}
	return p.store.Retention.EraseFromRun(ctx, run.ID, num, eligible, encoded)
}
