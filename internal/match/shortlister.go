package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// Shortlister matches the jobs of one chunk, and keeps each job's and each candidate's best. It serves one goroutine.
type Shortlister struct {
	pool      *Pool
	filter    *filter
	target    *target
	history   *History
	cooling   bitset
	bestSoFar *BestSoFar

	*workspace
	waiting   []entrant
	batch     [batchSize]contender
	audiences []scout.Audience
}

// workspace is the memory that a chunk hands on to the next, since it is slow to get anew from the system.
type workspace struct {
	seats []seat
	// lists holds, at each seat's slot, the candidate's best jobs of this chunk. Slot 0 is nobody's.
	lists []key
	// pairs holds those of the waiting jobs.
	pairs []pair
}

// seat has in one place what scoring a pair needs to find about the candidate. Two fit a cache line.
type seat struct {
	// floor is a key that their shortlist is known to reach.
	floor       key
	skills      span
	resumeScale float32
	idOrder     uint32
	slot        uint32
}

// pair is a member of a job's audience, with the part of their score that their profile decides.
type pair struct {
	num   scout.CandidateNum
	score scout.Score
}

// entrant is a job whose pairs are not yet wholly scored.
type entrant struct {
	// audience is its place among the Shortlister's.
	audience int
	idOrder  uint32
	wishlist wishlist
	wording  wording
	// pairs[next:end] are still to do, in order of candidate.
	next, end int
	top       best
}

// NewShortlister takes the sets of all the chunk's keywords.
func NewShortlister(pool *Pool, keywords KeywordSets, history *History, bestSoFar *BestSoFar) *Shortlister {
	s := &Shortlister{
		pool: pool, filter: newFilter(pool, keywords), target: newTarget(pool), history: history, cooling: newBitset(pool.size()),
		bestSoFar: bestSoFar, workspace: bestSoFar.borrow(),
	}
	s.lists = append(s.lists[:0], make([]key, pool.Settings.ShortlistSize)...)
	for num := range s.seats {
		s.seats[num] = seat{skills: pool.skillModel.Spans[num], resumeScale: pool.resumeModel.Scales[num], idOrder: pool.IDOrders[num]}
	}
	bestSoFar.raise(s.seats)
	return s
}

// Add takes in a job, and may leave some of its scoring for later. idOrder is from the job's ChunkJob.
// An error is the job's own fault, and leaves the job out.
func (s *Shortlister) Add(job *scout.JobVersion, idOrder uint32) error {
	audience, err := s.filter.audience(&job.Job)
	if err != nil {
		return err
	}
	s.audiences = append(s.audiences, scout.Audience{Job: job.Num, Matched: len(audience)})
	if len(audience) > 0 && s.history.markInCooldown(s.cooling, job) {
		audience = s.cooling.without(audience)
		clear(s.cooling)
	}
	if len(audience) == 0 {
		return nil
	}
	t, first := s.target, len(s.pairs)
	t.aimAtProfiles(&job.Job)
	s.pairs = t.appendPairs(s.pairs, audience)
	s.waiting = append(s.waiting, entrant{
		audience: len(s.audiences) - 1, idOrder: idOrder, wishlist: t.skills.read(&job.Job), wording: t.resume.read(&job.Job),
		next: first, end: len(s.pairs), top: make(best, scout.BestPerJob),
	})
	if len(s.waiting) == groupJobs || len(s.pairs) >= groupPairs {
		s.Settle()
	}
	return nil
}

// Settle does all the scoring that is left for later.
func (s *Shortlister) Settle() {
	s.scoreInTiles()
	for _, e := range s.waiting {
		s.audiences[e.audience].Best = s.pool.ranked(e.top)
	}
	s.waiting, s.pairs = s.waiting[:0], s.pairs[:0]
}

// Finish ends the chunk. It returns the audiences in the order of their jobs' adding and, for each range of
// candidates, those of the chunk's jobs that may be among their best, packed for a Ranker.
func (s *Shortlister) Finish() (audiences []scout.Audience, partials [][]byte) {
	s.Settle()
	s.bestSoFar.admit(s)
	partials = make([][]byte, s.pool.Ranges())
	for num := range s.seats {
		if seat := &s.seats[num]; seat.slot != 0 {
			partials[num/rangeSize] = appendPartial(partials[num/rangeSize], num%rangeSize, s.list(seat), seat.floor)
		}
	}
	s.bestSoFar.giveBack(s.workspace)
	return s.audiences, partials
}

func (s *Shortlister) list(seat *seat) best {
	size := s.pool.Settings.ShortlistSize
	return s.lists[int(seat.slot)*size:][:size]
}

// shortlist takes in a key that reaches the seat's floor.
func (s *Shortlister) shortlist(seat *seat, k key) {
	if size := s.pool.Settings.ShortlistSize; seat.slot == 0 {
		seat.slot = uint32(len(s.lists) / size)
		// Room for everyone, once, so that the lists are never moved.
		s.lists = slices.Grow(s.lists, s.pool.size()*size-len(s.lists))
		s.lists = append(s.lists, make([]key, size)...)
	}
	list := s.list(seat)
	list.replaceFloor(k)
	seat.floor = max(seat.floor, list.floor())
}
