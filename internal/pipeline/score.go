package pipeline

import (
	"context"
	"fmt"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store/sqldb"
)

// Score matches a chunk that has been searched, and stores its audiences and partial shortlists.
func (p *Pipeline) Score(ctx context.Context, id scout.RunID, n int, progress Progress) (scout.Step, error) {
	return p.step(ctx, id, scout.StageScore, n, func(run *scout.Run, t *timer) error {
		if run.Analysis != solr.AnalysisVersion() {
			return ErrAnalysisChanged
		}
		chunk, err := p.chunk(ctx, run, n)
		if err != nil {
			return err
		}
		jobs, err := p.jobsOf(ctx, run, chunk)
		if err != nil {
			return err
		}
		shard := n / jobLists(run)
		pool, err := p.shard(ctx, id, shard)
		if err != nil {
			return err
		}
		newScorer, err := p.chunkScorers(ctx, run, shard, pool, chunk)
		if err != nil {
			return err
		}
		t.charge(&t.MySQL)
		scored, err := scoreJobs(ctx, chunk.Jobs, jobs, newScorer, progress)
		if err != nil {
			return err
		}
		for _, audience := range scored.Audiences {
			t.Items += int64(audience.Matched)
		}
		slices.SortFunc(scored.Audiences, func(x, y scout.Audience) int { return int(x.Job) - int(y.Job) })
		scored.FirstRange = match.FirstRange(&run.Settings, shard)
		if pool.IsShard() {
			if scored.PartialAudiences, err = pool.PackAudiences(scored.Audiences); err != nil {
				return err
			}
			scored.Audiences = nil
		}
		t.charge(&t.Compute)
		return p.store.Runs.FinishScore(ctx, id, t.Step, scored)
	})
}

func (p *Pipeline) jobsOf(
	ctx context.Context, run *scout.Run, chunk *match.Chunk,
) (map[scout.JobNum]*match.CompiledJob, error) {
	all, err := p.jobs.get(cacheKey{run: run.ID}, func() (*source, error) {
		_, jobs, err := p.sources(ctx, run.Revision, &run.Settings)
		if err != nil {
			return nil, err
		}
		return jobs, jobs.list(ctx)
	})
	if err != nil {
		return nil, err
	}
	// The jobs would be compiled by other rules than the pool was.
	if run.Recipe.Valid && run.Recipe.V != all.recipe {
		return nil, ErrAnalysisChanged
	}
	nums := make([]scout.JobNum, len(chunk.Jobs))
	for i, job := range chunk.Jobs {
		nums[i] = job.Num
	}
	jobs := make(map[scout.JobNum]*match.CompiledJob, len(nums))
	err = all.some(ctx, nums, func(num scout.JobNum, compiled []byte) (err error) {
		jobs[num], err = match.DecodeJob(num, compiled)
		return err
	})
	if err == nil && len(jobs) != len(nums) {
		err = fmt.Errorf("%d of a chunk's jobs: %w", len(nums)-len(jobs), sqldb.ErrNotFound)
	}
	return jobs, err
}

// chunkScorers loads all that scoring a chunk needs, and returns what makes a scorer from it.
func (p *Pipeline) chunkScorers(
	ctx context.Context, run *scout.Run, shard int, pool *match.Pool, chunk *match.Chunk,
) (func() jobScorer, error) {
	sets, err := p.keywordSets(ctx, run, chunk.Terms, pool.Sections())
	if err != nil {
		return nil, err
	}
	sets = pool.OwnSets(sets)
	key := cacheKey{run: run.ID, shard: shard}
	history, err := p.histories.get(key, func() (*match.History, error) { return p.history(ctx, run, pool) })
	if err != nil {
		return nil, err
	}
	bestSoFar, err := p.bestSoFar.get(key, func() (*match.BestSoFar, error) { return match.NewBestSoFar(pool), nil })
	if err != nil {
		return nil, err
	}
	return func() jobScorer { return match.NewShortlister(pool, sets, history, bestSoFar) }, nil
}

// keywordSets returns a run's answers for distinct terms. One that is missing is an error, never "nobody".
func (p *Pipeline) keywordSets(
	ctx context.Context, run *scout.Run, terms []string, within scout.Sections,
) (match.KeywordSets, error) {
	sets, err := p.store.Runs.KeywordSets(ctx, run.Analysis, run.TextRevision, terms, within)
	if err == nil && len(sets) != len(terms) {
		err = fmt.Errorf("%d keyword sets of run %d: %w", len(terms)-len(sets), run.ID, sqldb.ErrNotFound)
	}
	return match.KeywordSets(sets), err
}
