package pipeline

import (
	"context"
	"fmt"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Score matches a chunk that has been searched, and stores its audiences and partial shortlists.
func (p *Pipeline) Score(ctx context.Context, id scout.RunID, n int, progress Progress) (scout.Step, error) {
	return p.step(ctx, id, scout.StageScore, n, func(run *scout.Run, t *timer) error {
		chunk, err := p.chunk(ctx, id, n)
		if err != nil {
			return err
		}
		jobs, err := p.jobsOf(ctx, run, chunk)
		if err != nil {
			return err
		}
		newScorer, err := p.chunkScorers(ctx, run, chunk)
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
		t.charge(&t.Compute)
		return p.store.Runs.FinishScore(ctx, id, t.Step, scored)
	})
}

func (p *Pipeline) jobsOf(
	ctx context.Context, run *scout.Run, chunk *match.Chunk,
) (map[scout.JobNum]*scout.JobVersion, error) {
	nums := make([]scout.JobNum, len(chunk.Jobs))
	for i, job := range chunk.Jobs {
		nums[i] = job.Num
	}
	found, err := p.store.Records.JobsAt(ctx, run.Revision, nums)
	if err != nil {
		return nil, err
	}
	if len(found) != len(nums) {
		return nil, fmt.Errorf("%d of a chunk's jobs: %w", len(nums)-len(found), sqldb.ErrNotFound)
	}
	jobs := make(map[scout.JobNum]*scout.JobVersion, len(found))
	for _, job := range found {
		jobs[job.Num] = job
	}
	return jobs, nil
}

// chunkScorers loads all that scoring a chunk needs, and returns what makes a scorer from it.
func (p *Pipeline) chunkScorers(ctx context.Context, run *scout.Run, chunk *match.Chunk) (func() jobScorer, error) {
	pool, err := p.pool(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	sets, err := p.keywordSets(ctx, run, chunk.Terms)
	if err != nil {
		return nil, err
	}
	history, err := p.histories.get(run.ID, func() (*match.History, error) { return p.history(ctx, run, pool) })
	if err != nil {
		return nil, err
	}
	bestSoFar, err := p.bestSoFar.get(run.ID, func() (*match.BestSoFar, error) { return match.NewBestSoFar(pool), nil })
	if err != nil {
		return nil, err
	}
	return func() jobScorer { return match.NewShortlister(pool, sets, history, bestSoFar) }, nil
}

// keywordSets returns a run's answers for distinct terms. One that is missing is an error, never "nobody".
func (p *Pipeline) keywordSets(ctx context.Context, run *scout.Run, terms []string) (match.KeywordSets, error) {
	sets, err := p.store.Runs.KeywordSets(ctx, run.Analysis, run.TextRevision, terms)
	if err == nil && len(sets) != len(terms) {
		err = fmt.Errorf("%d keyword sets of run %d: %w", len(terms)-len(sets), run.ID, sqldb.ErrNotFound)
	}
	return match.KeywordSets(sets), err
}

func (p *Pipeline) history(ctx context.Context, run *scout.Run, pool *match.Pool) (*match.History, error) {
	cooldowns := run.Settings.Cooldowns
	blocks, err := p.store.Ledger.Of(run.Shadow).History().History(ctx, run.Revision, cooldowns.Since(run.Date))
	if err != nil {
		return nil, err
	}
	// A settled pair can never be mailed, so it must not take the place of one that can.
	settled, err := p.store.Results.SettledPairs(ctx, run.Revision)
	if err != nil || len(blocks)+len(settled) == 0 {
		return nil, err
	}
	blocks = append(blocks, scout.HistoryBlock{Pairs: settled, Settled: true})
	employers, err := p.store.Records.Employers(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	return match.NewHistory(pool, blocks, employers), nil
}
