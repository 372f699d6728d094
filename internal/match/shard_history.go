package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// Mail to an address counts for all who share it, and they may lie in several shards. So each shard is stored with the
// past of its outsiders, and otherwise reads only that of its own candidates.

// SharersAcrossShards marks, by number, those of a whole pool who share an address with someone in another shard. It
// is nil if nobody does.
func (p *Pool) SharersAcrossShards() []bool {
	if shards, _ := p.Shards(); shards == 1 {
		return nil
	}
	var across []scout.CandidateNum
	shardOf := func(num scout.CandidateNum) int { return int(num-1) / p.Settings.ShardCandidates }
	for _, sharers := range p.sharedAddresses() {
		if shardOf(slices.Min(sharers)) != shardOf(slices.Max(sharers)) {
			across = append(across, sharers...)
		}
	}
	if across == nil {
		return nil
	}
	return p.marked(across)
}

// takeSharers notes which of a shard's candidates share addresses, and takes its outsiders' pairs from the past.
func (p *Pool) takeSharers(whole *Pool, past []scout.HistoryBlock) {
	move, insiderOf := p.inRun(), map[scout.CandidateNum]scout.CandidateNum{}
	for _, sharers := range whole.sharedAddresses() {
		inside := move.appendTo(nil, &set{Members: sharers})
		if len(inside) > 1 {
			p.sameAddress[inside[0]] = inside
		}
		for _, num := range sharers {
			if len(inside) > 0 && !move.covers(num) {
				insiderOf[num] = inside[0]
			}
		}
	}
	insider := func(num scout.CandidateNum) scout.CandidateNum { return insiderOf[num] }
	for _, block := range past {
		if block.Pairs = renumberPairs(block.Pairs, insider); len(block.Pairs) > 0 {
			p.shard.OutsidersPairs = append(p.shard.OutsidersPairs, block)
		}
	}
}

// OutsidersPairs returns the past that counts for the pool's candidates because of sharers in other shards.
func (p *Pool) OutsidersPairs() []scout.HistoryBlock { return p.shard.OutsidersPairs }

// OwnPairs returns the pairs of the pool's candidates, by its own numbers.
func (p *Pool) OwnPairs(pairs scout.PackedPairs) scout.PackedPairs {
	if !p.IsShard() {
		return pairs
	}
	move := p.inRun()
	return renumberPairs(pairs, func(num scout.CandidateNum) scout.CandidateNum {
		if !move.covers(num) {
			return 0
		}
		return num - p.shard.Offset
	})
}

// renumberPairs leaves out the candidates whose new number is 0.
func renumberPairs(pairs scout.PackedPairs, renumber func(scout.CandidateNum) scout.CandidateNum) scout.PackedPairs {
	var kept []scout.Pair
	for job, candidates := range pairs.Jobs() {
		start := len(kept)
		for num := range candidates.All() {
			if to := renumber(num); to != 0 {
				kept = append(kept, scout.Pair{Job: job, Candidate: to})
			}
		}
		slices.SortFunc(kept[start:], scout.Pair.Compare)
	}
	return scout.PackPairs(slices.Compact(kept))
}
