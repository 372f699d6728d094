package pipeline

import (
	"context"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// Rank merges every chunk's partial shortlists for one range of candidates.
func (p *Pipeline) Rank(ctx context.Context, id scout.RunID, n int) (scout.Step, error) {
	return p.step(ctx, id, scout.StageRank, n, func(_ *scout.Run, t *timer) error {
		pool, err := p.pool(ctx, id)
		if err != nil {
			return err
		}
		ranker := match.NewRanker(pool, n)
		if err := p.store.Runs.EachPartial(ctx, id, n, func(partial []byte) error {
			t.charge(&t.MySQL)
			defer t.charge(&t.Compute)
			return ranker.Add(partial)
		}); err != nil {
			return err
		}
		shortlists := ranker.Shortlists()
		t.Items = int64(len(shortlists))
		t.charge(&t.Compute)
		return p.store.Runs.FinishRank(ctx, id, t.Step, shortlists)
	})
}
