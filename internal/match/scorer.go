package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// Scorer matches the jobs of one chunk. It serves one goroutine.
type Scorer struct {
	pool    *Pool
	filter  *filter
	target  *target
	history *History
	cooling bitset

	shared *Floors
	floors []key
	// lists holds, at each candidate's slot, their best jobs of this chunk. Slot 0 is nobody's.
	slots []uint32
	lists []key
	top   best
	batch [batchSize]contender
}

// NewScorer takes the sets of all the chunk's keywords.
func NewScorer(pool *Pool, keywords KeywordSets, history *History, floors *Floors) *Scorer {
	s := &Scorer{
		pool: pool, filter: newFilter(pool, keywords), target: newTarget(pool), history: history, cooling: newBitset(pool.size()),
		shared: floors, floors: make([]key, pool.size()), slots: make([]uint32, pool.size()),
		lists: append(floors.borrow(), make([]key, pool.Settings.ShortlistSize)...), top: make(best, scout.BestPerJob),
	}
	floors.exchange(s.floors)
	return s
}

// eligible returns a job's audience, and aims the target at the job.
func (s *Scorer) eligible(job *scout.Job) ([]scout.CandidateNum, error) {
	if !job.OpenAt(s.pool.At) {
		return nil, nil
	}
	keywords, err := s.filter.keywordsOf(job)
	if err != nil {
		return nil, err
	}
	audience := s.filter.audience(job, keywords)
	if len(audience) > 0 {
		s.target.aim(job)
	}
	return audience, nil
}

// Add scores a job's audience into the chunk's shortlists. idOrder is from the job's ChunkJob. An error
// is the job's own fault, and leaves the scorer as it was.
func (s *Scorer) Add(job *scout.JobVersion, idOrder uint32) (scout.Audience, error) {
	audience, err := s.eligible(&job.Job)
	result := scout.Audience{Job: job.Num, Matched: len(audience)}
	if len(audience) == 0 {
		return result, err
	}
	if s.history.markCooling(s.cooling, job) {
		audience = s.cooling.without(audience)
		clear(s.cooling)
	}
	clear(s.top)
	for nums := range slices.Chunk(audience, batchSize) {
		for _, c := range s.scoreBatch(nums) {
			if k := keyOf(c.score, idOrder); k >= s.floors[c.num] {
				s.shortlist(c.num, k)
			}
			if c.score >= s.top.floor().score() {
				s.top.offer(keyOf(c.score, s.pool.IDOrders[c.num]))
			}
		}
	}
	result.Best = s.scored(s.top.sorted())
	return result, nil
}

func (s *Scorer) list(num scout.CandidateNum) best {
	size := s.pool.Settings.ShortlistSize
	return s.lists[int(s.slots[num])*size:][:size]
}

func (s *Scorer) shortlist(num scout.CandidateNum, k key) {
	if size := s.pool.Settings.ShortlistSize; s.slots[num] == 0 {
		s.slots[num] = uint32(len(s.lists) / size)
		// Room for everyone, once, so that the lists are never moved.
		s.lists = slices.Grow(s.lists, s.pool.size()*size-len(s.lists))
		s.lists = append(s.lists, make([]key, size)...)
	}
	list := s.list(num)
	list.replaceFloor(k)
	s.floors[num] = max(s.floors[num], list.floor())
}

// Partials ends the chunk, and returns for each range of candidates their best jobs of it, packed for Rank.
func (s *Scorer) Partials() [][]byte {
	s.shared.exchange(s.floors)
	partials := make([][]byte, s.pool.Ranges())
	for num, slot := range s.slots {
		if slot != 0 {
			partials[num/rangeSize] = appendPartial(partials[num/rangeSize], num%rangeSize, s.list(uint32(num)), s.floors[num])
		}
	}
	s.shared.giveBack(s.lists)
	return partials
}

// Matches returns a job's whole audience, best first, whatever their cooldowns.
func (s *Scorer) Matches(job *scout.Job) ([]scout.ScoredCandidate, error) {
	audience, err := s.eligible(job)
	keys := make([]key, len(audience))
	for i, num := range audience {
		keys[i] = keyOf(s.target.parts(num).Total(), s.pool.IDOrders[num])
	}
	return s.scored(best(keys).sorted()), err
}

func (s *Scorer) scored(keys []key) []scout.ScoredCandidate {
	scored := make([]scout.ScoredCandidate, len(keys))
	for i, k := range keys {
		scored[i] = scout.ScoredCandidate{Candidate: s.pool.CandidatesByID[k.idOrder()], Score: k.score()}
	}
	return scored
}

// Parts scores one pair, eligible or not.
func (s *Scorer) Parts(job *scout.Job, num scout.CandidateNum) Parts {
	s.target.aim(job)
	return s.target.parts(num)
}
