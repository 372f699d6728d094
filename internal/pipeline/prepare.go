package pipeline

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// Prepare builds a run's pool from its compiled records, and lists its open jobs into chunks.
func (p *Pipeline) Prepare(ctx context.Context, id scout.RunID) (scout.Step, error) {
	return p.step(ctx, id, scout.StagePrepare, 0, func(run *scout.Run, t *timer) error {
		in, recipe, err := p.input(ctx, run)
		if err != nil {
			return err
		}
		t.charge(&t.MySQL)
		var searching sync.WaitGroup
		ahead, stop := context.WithCancel(ctx)
		defer searching.Wait()
		defer stop()
		in.Listed = func(chunks []*match.Chunk) { searching.Go(func() { p.searchAhead(ahead, id, chunks) }) }
		// Reading the records overlaps with working on them, and counts as computing.
		pool, chunks, err := match.Build(in)
		if err != nil {
			return err
		}
		t.Items = int64(len(pool.CandidatesByID))
		t.charge(&t.Compute)
		return p.finishPrepare(ctx, run, t.Step, recipe, pool, chunks)
	})
}

func (p *Pipeline) finishPrepare(
	ctx context.Context, run *scout.Run, step scout.Step, recipe int64, pool *match.Pool, chunks []*match.Chunk,
) error {
	sharersPairs, err := p.sharersPairs(ctx, run, pool)
	if err != nil {
		return err
	}
	prepared := runs.Prepared{Jobs: len(pool.JobsByID), Chunks: make([][]byte, len(chunks)), Recipe: recipe}
	prepared.Shards, prepared.Ranges = pool.Shards()
	prepared.Shard = func(n int) ([]byte, error) { return pool.Shard(n, sharersPairs).Encode() }
	for n, chunk := range chunks {
		if prepared.Chunks[n], err = chunk.Encode(); err != nil {
			return err
		}
	}
	if err := p.store.Runs.FinishPrepare(ctx, run.ID, step, prepared); err != nil || prepared.Shards > 1 {
		return err
	}
	p.pools.put(cacheKey{run: run.ID}, pool)
	return nil
}

func (p *Pipeline) input(ctx context.Context, run *scout.Run) (in *match.Input, recipe int64, err error) {
	candidates, jobs, err := p.sources(ctx, run.Revision, &run.Settings)
	if err != nil {
		return nil, 0, err
	}
	records := func(s *source) match.Records {
		return func(first, end uint32, visit func(uint32, []byte) error) error { return s.each(ctx, first, end, visit) }
	}
	consent := p.store.Consent
	in = &match.Input{
		Run: run, Catalogue: jobs.catalogue,
		Candidates: records(candidates), CandidateEnd: candidates.end, Jobs: records(jobs), JobEnd: jobs.end,
		OptOuts:    func(visit func(scout.OptOut)) error { return consent.EachOptOut(ctx, run.Revision, visit) },
		Exclusions: func(visit func(scout.Exclusion)) error { return consent.EachExclusion(ctx, run.Revision, visit) },
	}
	reads, now := errgroup.WithContext(ctx)
	reads.Go(func() error { return candidates.list(now) })
	reads.Go(func() error { return jobs.list(now) })
	reads.Go(func() error { return p.addShared(now, in) })
	return in, jobs.recipe, reads.Wait()
}

// addShared adds all to a run's input that is not about one record.
func (p *Pipeline) addShared(ctx context.Context, in *match.Input) (err error) {
	if in.Companies, err = p.store.Companies.Parents(ctx, in.Run.Revision); err != nil {
		return err
	}
	if in.Meanings, err = p.store.Companies.BlockMeanings(ctx); err != nil {
		return err
	}
	in.Models, err = p.modelsOf(ctx, in.Run)
	return err
}
