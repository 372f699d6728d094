package pipeline

import (
	"context"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/retention"
)

// erasurePage is how many jobs' keyword sets an erasure holds at a time.
const erasurePage = 20_000

// runsErasedAtOnce bounds the memory: each run takes a shard of its pool and all of its jobs.
const runsErasedAtOnce = 2

// Erase removes from every store all who have been forgotten and are not yet erased, and counts them. It goes through
// the data once for all of them, and is safe to repeat.
//
// hasTurn must fail unless the caller still has its turn, in which no match runs. A worker may freeze and wake beside
// a later match. That match began after these people were forgotten, so it needs nothing that is erased.
func (p *Pipeline) Erase(ctx context.Context, hasTurn func(context.Context) error, progress Progress) (int, error) {
	nums, err := p.store.Retention.Unerased(ctx)
	if err != nil || len(nums) == 0 {
		return 0, err
	}
	latest, err := p.store.Retention.LatestRun(ctx)
	if err != nil {
		return 0, err
	}
	if err := hasTurn(ctx); err != nil {
		return 0, err
	}
	if err := p.store.Retention.DropUnpublishedRuns(ctx, latest); err != nil {
		return 0, err
	}
	runs, err := p.store.Runs.KeptRuns(ctx)
	if err != nil {
		return 0, err
	}
	// The runs go first, since it takes the keyword sets to tell which audiences the candidates are in.
	const stages = 2
	progress(0, stages)
	if err := p.eraseFromRuns(ctx, runs, nums); err != nil {
		return 0, err
	}
	// A run that was pruned meanwhile was passed over, and may not be gone yet.
	if err := p.store.Retention.DropUnpublishedRuns(ctx, latest); err != nil {
		return 0, err
	}
	progress(1, stages)
	if err := p.eraseFromInput(ctx, nums); err != nil {
		return 0, err
	}
	return len(nums), p.store.Retention.FinishErasure(ctx, nums)
}

// eraseFromInput works on its stores side by side, since each keeps a different process busy.
func (p *Pipeline) eraseFromInput(ctx context.Context, nums []scout.CandidateNum) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.store.Runs.EraseFromKeywordSets(ctx, roaring.BitmapOf(nums...)) })
	group.Go(func() error { return p.solr.Purge(ctx, nums...) })
	group.Go(func() error {
		if err := p.store.Retention.EraseRecords(ctx, nums...); err != nil {
			return err
		}
		return p.store.Runs.EraseCompiled(ctx, nums)
	})
	return group.Wait()
}

func (p *Pipeline) eraseFromRuns(ctx context.Context, runs []*scout.Run, nums []scout.CandidateNum) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runsErasedAtOnce)
	for _, run := range runs {
		group.Go(func() error { return p.eraseFromRun(ctx, run, nums) })
	}
	return group.Wait()
}

// eraseFromRun rewrites every shard, one at a time, if any has one of the candidates.
func (p *Pipeline) eraseFromRun(ctx context.Context, run *scout.Run, nums []scout.CandidateNum) error {
	var with, without []int
	for n := range match.Shards(run) {
		pool, err := p.loadShard(ctx, run.ID, n)
		if err != nil {
			return err
		}
		if len(pool.Among(nums)) > 0 {
			with = append(with, n)
		} else {
			without = append(without, n)
		}
	}
	if len(with) == 0 {
		return nil
	}
	jobs, err := p.store.Records.JobsBetween(ctx, run.Revision, 0, math.MaxUint32)
	if err != nil {
		return err
	}
	// The shards that have the candidates go last, so that a retry still finds that there is work to do.
	for _, n := range slices.Concat(without, with) {
		erased, err := p.eraseFromShard(ctx, run, n, jobs, nums)
		if err != nil {
			return err
		}
		run.Candidates -= erased
	}
	return nil
}

func (p *Pipeline) eraseFromShard(
	ctx context.Context, run *scout.Run, n int, jobs []*scout.JobVersion, nums []scout.CandidateNum,
) (erased int, err error) {
	pool, err := p.loadShard(ctx, run.ID, n)
	if err != nil {
		return 0, err
	}
	erasure := retention.RunErasure{Run: run, Shard: n, Candidates: pool.Among(nums)}
	if erasure.Eligible, err = p.countEligible(ctx, run, pool, jobs, erasure.Candidates); err != nil {
		return 0, err
	}
	pool.Forget(erasure.Candidates, jobs)
	if erasure.Pool, err = pool.Encode(); err != nil {
		return 0, err
	}
	return len(erasure.Candidates), p.store.Retention.EraseFromRun(ctx, erasure)
}

// countEligible returns how many of some candidates are in each audience that has any.
func (p *Pipeline) countEligible(
	ctx context.Context, run *scout.Run, pool *match.Pool, jobs []*scout.JobVersion, nums []scout.CandidateNum,
) (map[scout.JobNum]int, error) {
	if len(nums) == 0 {
		return nil, nil
	}
	few, listed := pool.Few(nums), roaring.BitmapOf(pool.JobsByID...)
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *scout.JobVersion) bool { return !listed.Contains(job.Num) })
	counts := map[scout.JobNum]int{}
	for page := range slices.Chunk(jobs, erasurePage) {
		sets, err := p.setsOfJobs(ctx, run, pool, page)
		if err != nil {
			return nil, err
		}
		few.CountEligible(counts, page, sets)
	}
	return counts, nil
}
