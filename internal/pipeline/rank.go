package pipeline

import (
	"context"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// Rank merges every chunk's partial shortlists for one range of candidates. In a run that has several shards, it also
// merges its share of the audiences.
func (p *Pipeline) Rank(ctx context.Context, id scout.RunID, n int) (scout.Step, error) {
	return p.step(ctx, id, scout.StageRank, n, func(run *scout.Run, t *timer) error {
		shortlists, err := p.mergeShortlists(ctx, run, n, t)
		if err != nil {
			return err
		}
		var audiences []runs.Merged
		// The ranges take the lists of jobs in turn.
		for list := n; match.Shards(run) > 1 && list < jobLists(run); list += run.Ranges {
			merged, err := p.mergeAudiences(ctx, run, list)
			if err != nil {
				return err
			}
			audiences = append(audiences, merged)
		}
		t.Items = int64(len(shortlists))
		t.charge(&t.Compute)
		return p.store.Runs.FinishRank(ctx, id, t.Step, shortlists, audiences...)
	})
}

func (p *Pipeline) mergeShortlists(ctx context.Context, run *scout.Run, n int, t *timer) ([]scout.Shortlist, error) {
	shard, within := match.ShardOfRange(&run.Settings, n)
	pool, err := p.shard(ctx, run.ID, shard)
	if err != nil {
		return nil, err
	}
	ranker := match.NewRanker(pool, within)
	if err := p.store.Runs.EachPartial(ctx, run.ID, n, func(partial []byte) error {
		t.charge(&t.MySQL)
		defer t.charge(&t.Compute)
		return ranker.Add(partial)
	}); err != nil {
		return nil, err
	}
	// A job that failed in another shard must not be mailed in this one.
	dead, err := p.store.Runs.DeadJobs(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	isDead := func(job scout.ScoredJob) bool { return dead.Contains(job.Job) }
	var shortlists []scout.Shortlist
	for _, s := range ranker.Shortlists() {
		if jobs := slices.DeleteFunc(s.Jobs, isDead); len(jobs) > 0 {
			shortlists = append(shortlists, scout.Shortlist{Candidate: pool.RunNum(s.Candidate), Jobs: jobs})
		}
	}
	return shortlists, nil
}

func (p *Pipeline) mergeAudiences(ctx context.Context, run *scout.Run, list int) (merged runs.Merged, err error) {
	var merger match.AudienceMerger
	for chunk := list; chunk < run.Chunks; chunk += jobLists(run) {
		packed, err := p.store.Runs.PartialAudiences(ctx, run.ID, chunk)
		if err != nil {
			return merged, err
		}
		if err := merger.Add(packed); err != nil {
			return merged, err
		}
		merged.Chunks = append(merged.Chunks, chunk)
	}
	merged.Audiences = merger.Audiences()
	return merged, nil
}
