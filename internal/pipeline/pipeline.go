// Package pipeline carries out the steps of a run, between MySQL, Solr and package match, and reads
// a published run back. Any step may be repeated, or run beside itself, without changing the result.
package pipeline

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// Pipeline is safe for concurrent use. All that it holds is a cache of something immutable.
type Pipeline struct {
	store *store.Store
	solr  *solr.Client
	// fewChanges is how many changed texts are searched without Solr.
	fewChanges uint64

	pools     cache[*match.Pool]
	jobs      cache[*source]
	histories cache[*match.History]
	bestSoFar cache[*match.BestSoFar]
	lastSent  cache[sentTexts]
	changes   cache[*textChanges]
	unseen    cache[*unseenTerms]
	rewrites  atomic.Int64
	// syncing keeps chunks that find the index stale from all repairing it at once.
	syncing sync.Mutex
}

// New returns a pipeline. Reading a published run needs no index, which may then be nil.
func New(db *store.Store, index *solr.Client) *Pipeline {
	return &Pipeline{store: db, solr: index, fewChanges: fewChanges}
}

// Freeze starts the run of a workflow, or returns the one that it already has.
func (p *Pipeline) Freeze(
	ctx context.Context, workflowRunID string, date scout.Date, settings scout.MatchSettings,
) (*scout.Run, error) {
	// The run must know of every mail that has been claimed.
	if err := p.store.Ledger.FoldLedger(ctx); err != nil {
		return nil, err
	}
	return p.store.Runs.Freeze(ctx, workflowRunID, date, settings, solr.AnalysisVersion())
}

// step runs work unless the step is already done, and returns its record.
func (p *Pipeline) step(
	ctx context.Context, id scout.RunID, stage scout.Stage, n int, work func(*scout.Run, *timer) error,
) (scout.Step, error) {
	if step, err := p.store.Runs.Step(ctx, id, stage, n); !errors.Is(err, sqldb.ErrNotFound) {
		return step, err
	}
	now := time.Now()
	t := &timer{Step: scout.Step{Stage: stage, N: n, StartedAt: now}, last: now}
	run, err := p.store.Runs.Run(ctx, id)
	if err != nil {
		return scout.Step{}, err
	}
	if run.State != scout.RunRunning {
		return scout.Step{}, runs.ErrRunEnded
	}
	failure := work(run, t)
	// Another attempt may have finished meanwhile, and deleted what this one was reading.
	step, err := p.store.Runs.Step(ctx, id, stage, n)
	if err != nil && failure != nil {
		return scout.Step{}, failure
	}
	return step, err
}

// timer is a step under way.
type timer struct {
	scout.Step
	last time.Time
}

// charge adds the time since the last charge to one of the step's accounts.
func (t *timer) charge(account *time.Duration) {
	now := time.Now()
	*account, t.last = *account+now.Sub(t.last), now
}

// allShards is the cacheKey.shard of a run's whole pool.
const allShards = -1

// pool returns all of a published run's candidates.
func (p *Pipeline) pool(ctx context.Context, run *scout.Run) (*match.Pool, error) {
	// Forgetting someone is the one thing that changes a stored pool.
	rewrites, err := p.store.Runs.PoolRewrites(ctx)
	if err != nil {
		return nil, err
	}
	if p.rewrites.Swap(rewrites) != rewrites {
		p.pools.drop()
	}
	return p.pools.get(cacheKey{run: run.ID, shard: allShards}, func() (*match.Pool, error) {
		return match.Join(match.Shards(run), func(n int) (*match.Pool, error) { return p.loadShard(ctx, run.ID, n) })
	})
}

// shard returns some of a running run's candidates.
func (p *Pipeline) shard(ctx context.Context, run scout.RunID, n int) (*match.Pool, error) {
	return p.pools.get(cacheKey{run: run, shard: n}, func() (*match.Pool, error) { return p.loadShard(ctx, run, n) })
}

func (p *Pipeline) loadShard(ctx context.Context, run scout.RunID, n int) (*match.Pool, error) {
	data, err := p.store.Runs.Pool(ctx, run, n)
	if err != nil {
		return nil, err
	}
	return match.DecodePool(data)
}

// jobLists returns how many lists a run's jobs are cut into. Its chunks are each list against its first shard, then
// each against the second, and so on.
func jobLists(run *scout.Run) int { return run.Chunks / match.Shards(run) }

// chunk returns the jobs of one of a run's chunks.
func (p *Pipeline) chunk(ctx context.Context, run *scout.Run, n int) (*match.Chunk, error) {
	data, err := p.store.Runs.Chunk(ctx, run.ID, n%max(jobLists(run), 1))
	if err != nil {
		return nil, err
	}
	return match.DecodeChunk(data)
}
