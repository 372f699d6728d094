package pipeline

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

const recordsPerPage = 2048

// Prepare compiles a run's candidates into a pool, and lists its open jobs into chunks.
func (p *Pipeline) Prepare(ctx context.Context, id scout.RunID) (scout.Step, error) {
	return p.step(ctx, id, scout.StagePrepare, 0, func(run *scout.Run, t *timer) error {
		models, err := p.modelsOf(ctx, run)
		if err != nil {
			return err
		}
		builder, err := p.read(ctx, run, t)
		if err != nil {
			return err
		}
		pool, chunks := builder.Build()
		pool.Models = models
		prepared := runs.Prepared{Jobs: len(pool.JobsByID), Ranges: pool.Ranges(), Chunks: make([][]byte, len(chunks))}
		for n, chunk := range chunks {
			if prepared.Chunks[n], err = chunk.Encode(); err != nil {
				return err
			}
		}
		if prepared.Pool, err = pool.Encode(); err != nil {
			return err
		}
		t.Items = int64(len(pool.CandidatesByID))
		t.charge(&t.Compute)
		if err := p.store.Runs.FinishPrepare(ctx, id, t.Step, prepared); err != nil {
			return err
		}
		_, err = p.pools.get(id, func() (*match.Pool, error) { return pool, nil })
		return err
	})
}

// read feeds a builder with all of a run's input.
func (p *Pipeline) read(ctx context.Context, run *scout.Run, t *timer) (*match.Builder, error) {
	candidateEnd, err := p.store.Records.CandidateEnd(ctx)
	if err != nil {
		return nil, err
	}
	jobEnd, err := p.store.Records.JobEnd(ctx)
	if err != nil {
		return nil, err
	}
	companies, err := p.store.Companies.Parents(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	catalogue, err := p.store.Catalogues.At(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	builder, err := match.NewBuilder(run, catalogue, candidateEnd, companies)
	if err != nil {
		return nil, err
	}
	err = eachPage(ctx, t, run.Revision, candidateEnd, p.store.Records.CandidatesBetween, builder.AddCandidates)
	if err != nil {
		return nil, err
	}
	if err := eachPage(ctx, t, run.Revision, jobEnd, p.store.Records.JobsBetween, builder.AddJobs); err != nil {
		return nil, err
	}
	if err := p.store.Consent.EachOptOut(ctx, run.Revision, builder.AddOptOut); err != nil {
		return nil, err
	}
	defer t.charge(&t.MySQL)
	if err := p.store.Consent.EachExclusion(ctx, run.Revision, builder.AddExclusion); err != nil {
		return nil, err
	}
	meanings, err := p.store.Companies.BlockMeanings(ctx)
	builder.AddMeanings(meanings)
	return builder, err
}

// eachPage fetches and adds the records numbered below end, on every processor.
func eachPage[R any](ctx context.Context, t *timer, revision int64, end uint32,
	fetch func(ctx context.Context, revision int64, first, end uint32) ([]R, error), add func([]R),
) error {
	var fetching, adding atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0)+1, sqldb.MaxConnections/2))
	for first := uint32(0); first < end; first += recordsPerPage {
		group.Go(func() error {
			began := time.Now()
			page, err := fetch(ctx, revision, first, min(first+recordsPerPage, end))
			if err != nil {
				return err
			}
			fetched := time.Now()
			add(page)
			fetching.Add(int64(fetched.Sub(began)))
			adding.Add(int64(time.Since(fetched)))
			return nil
		})
	}
	err := group.Wait()
	// The pages overlap, so the elapsed time is split in the same proportion as their own times.
	var elapsed time.Duration
	t.charge(&elapsed)
	inMySQL := time.Duration(float64(elapsed) * float64(fetching.Load()) / float64(fetching.Load()+adding.Load()+1))
	t.MySQL, t.Compute = t.MySQL+inMySQL, t.Compute+elapsed-inMySQL
	return err
}
