package match

import (
	"encoding/binary"

	"scoutmail/internal/scout"
)

// rangeSize is how many candidate numbers are ranked together. At the longest shortlists, a chunk's
// entries for one range still fit a MEDIUMBLOB.
const rangeSize = 16_384

// Ranges returns how many ranges of candidates there are to rank.
func (p *Pool) Ranges() int { return (p.size() + rangeSize - 1) / rangeSize }

// appendPartial packs a candidate's entries that reach the floor: two bytes for the candidate's offset in the
// range, one for the count, and then for each entry a varint of its score, one of its job, and a byte of its fit.
// Format 1 has no fits.
func appendPartial(partial []byte, offset int, list topKeys, floor key) []byte {
	start := len(partial)
	if start == 0 {
		partial = partialFormat.header()
	}
	partial = append(binary.BigEndian.AppendUint16(partial, uint16(offset)), 0)
	count := len(partial) - 1
	for _, k := range list {
		if k != 0 && k >= floor {
			partial[count]++
			partial = binary.AppendUvarint(partial, uint64(k.score()))
			partial = binary.AppendUvarint(partial, uint64(k.idOrder()))
			partial = append(partial, byte(k.fit()))
		}
	}
	if partial[count] == 0 {
		return partial[:start]
	}
	return partial
}

// Ranker merges the chunks' partial shortlists for one range of candidates.
type Ranker struct {
	pool  *Pool
	first scout.CandidateNum
	lists []key
}

// NewRanker starts on range n.
func NewRanker(pool *Pool, n int) *Ranker {
	lists := make([]key, min(rangeSize, pool.size())*pool.Settings.ShortlistSize)
	return &Ranker{pool: pool, first: uint32(n * rangeSize), lists: lists}
}

func (r *Ranker) list(offset int) topKeys {
	return r.lists[offset*r.pool.Settings.ShortlistSize:][:r.pool.Settings.ShortlistSize]
}

// Add takes in one chunk's partial for the range.
func (r *Ranker) Add(partial []byte) error {
	version, partial, err := partialFormat.open(partial)
	if err != nil {
		return err
	}
	for len(partial) > 0 {
		list, count := r.list(int(binary.BigEndian.Uint16(partial))), partial[2]
		partial = partial[3:]
		for range count {
			score, n := binary.Uvarint(partial)
			idOrder, m := binary.Uvarint(partial[n:])
			partial = partial[n+m:]
			fit := scout.MaxFit
			if version > 1 {
				fit, partial = scout.Fit(partial[0]), partial[1:]
			}
			list.offer(keyOf(scout.Score(score), uint32(idOrder)).withFit(fit))
		}
	}
	return nil
}

// Shortlists ends the range, and returns the shortlists that are not empty, in order of candidate.
func (r *Ranker) Shortlists() []scout.Shortlist {
	var shortlists []scout.Shortlist
	for offset := range len(r.lists) / r.pool.Settings.ShortlistSize {
		keys := r.list(offset).sorted()
		if len(keys) == 0 {
			continue
		}
		jobs := make([]scout.ScoredJob, len(keys))
		for i, k := range keys {
			jobs[i] = scout.ScoredJob{Job: r.pool.JobsByID[k.idOrder()], Score: k.score(), Fit: k.fit()}
		}
		shortlists = append(shortlists, scout.Shortlist{Candidate: r.first + uint32(offset), Jobs: jobs})
	}
	return shortlists
}
