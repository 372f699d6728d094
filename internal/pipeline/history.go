package pipeline

import (
	"context"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

// history returns the cooldowns of a pool's candidates, or nil if there are none.
func (p *Pipeline) history(ctx context.Context, run *scout.Run, pool *match.Pool) (*match.History, error) {
	blocks, err := p.pastPairs(ctx, run, pool.Sections(), pool.OwnPairs)
	if blocks = append(blocks, pool.OutsidersPairs()...); err != nil || len(blocks) == 0 {
		return nil, err
	}
	employers, err := p.store.Records.Employers(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	return match.NewHistory(pool, blocks, employers), nil
}

// sharersPairs goes through all the history once, so that no shard has to for the few who share an address with its
// candidates.
func (p *Pipeline) sharersPairs(ctx context.Context, run *scout.Run, whole *match.Pool) ([]scout.HistoryBlock, error) {
	sharers := whole.SharersAcrossShards()
	if sharers == nil {
		return nil, nil
	}
	return p.pastPairs(ctx, run, scout.AllSections, func(pairs scout.PackedPairs) scout.PackedPairs {
		return pairs.Without(func(num scout.CandidateNum) bool { return int(num) >= len(sharers) || !sharers[num] })
	})
}

// pastPairs returns what keep leaves of the pairs that a run must not offer. It may pass over other sections.
func (p *Pipeline) pastPairs(
	ctx context.Context, run *scout.Run, within scout.Sections, keep func(scout.PackedPairs) scout.PackedPairs,
) (blocks []scout.HistoryBlock, err error) {
	add := func(block scout.HistoryBlock) {
		if block.Pairs = keep(block.Pairs); len(block.Pairs) > 0 {
			blocks = append(blocks, block)
		}
	}
	mailed := p.store.Ledger.Of(run.Shadow).History()
	stored, err := mailed.Blocks(ctx, run.Revision, run.Settings.Cooldowns.Since(run.Date))
	if err != nil {
		return nil, err
	}
	for _, block := range stored {
		if !block.Meets(within) {
			continue
		}
		pairs, err := mailed.Read(ctx, block)
		if err != nil {
			return nil, err
		}
		add(scout.HistoryBlock{Day: block.Day, Pairs: pairs})
	}
	// A settled pair can never be mailed, so it must not take the place of one that can.
	settled, err := p.store.Results.SettledPairs(ctx, run.Revision, within)
	add(scout.HistoryBlock{Pairs: settled, Settled: true})
	return blocks, err
}
