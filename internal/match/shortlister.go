package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// Shortlister matches the jobs of one chunk, and keeps each job's and each candidate's best.
// It serves one goroutine.
type Shortlister struct {
	pool       *Pool
	filter     *filter
	pairScorer *pairScorer
	history    *History
	inCooldown bitset
	bestSoFar  *BestSoFar

	*workspace
	audiences []scout.Audience
	// top has the best candidates of the job in hand.
	top topKeys
	// These are scratch space for scoreBlock.
	pairs            [blockSize]pair
	likely, unlikely [blockSize]*pair
}

// workspace is the memory that a chunk hands on to the next, since it is slow to get anew from the system.
type workspace struct {
	rows []candidateRow
	// lists holds each candidate's best jobs of this chunk, at the candidate's slot. Slot 0 is always empty.
	lists []key
}

// candidateRow is all that bounding a pair's score needs to find about the candidate. It is one cache line.
type candidateRow struct {
	profile
	kind        uint32
	resumeScale float32
	// floor is the lowest score that can still be on the candidate's shortlist.
	floor scout.Score
	// slot is the place of the candidate's list in lists.
	slot   uint32
	skills shortSkills
}

func newWorkspace(pool *Pool) *workspace {
	w := &workspace{rows: make([]candidateRow, pool.size())}
	// This makes room for everyone at once, so that the lists are never moved.
	w.lists = make([]key, 0, (pool.size()+1)*pool.Settings.ShortlistSize)
	for num := range scout.CandidateNum(pool.size()) {
		w.rows[num] = candidateRow{
			profile: pool.profiles[num], kind: pool.workKind(num), resumeScale: pool.resumeModel.Scales[num],
			skills: pool.skillModel.shorten(pool.skillModel.Spans[num]),
		}
	}
	return w
}

// NewShortlister takes the sets of all the chunk's keywords.
func NewShortlister(pool *Pool, keywords KeywordSets, history *History, bestSoFar *BestSoFar) *Shortlister {
	s := &Shortlister{
		pool: pool, filter: newFilter(pool, keywords), pairScorer: newPairScorer(pool),
		history: history, inCooldown: newBitset(pool.size()),
		bestSoFar: bestSoFar, workspace: bestSoFar.borrow(pool), top: make(topKeys, scout.BestPerJob),
	}
	s.lists = append(s.lists[:0], make([]key, pool.Settings.ShortlistSize)...)
	bestSoFar.copyFloors(s.workspace)
	return s
}

// Add matches a job. idOrder is from the job's ChunkJob.
// An error is the job's own fault, and leaves the job out.
func (s *Shortlister) Add(job *scout.JobVersion, idOrder uint32) error {
	audience, err := s.filter.audience(&job.Job)
	if err != nil {
		return err
	}
	s.audiences = append(s.audiences, scout.Audience{Job: job.Num, Matched: len(audience)})
	if len(audience) > 0 && s.history.markInCooldown(s.inCooldown, job) {
		audience = s.inCooldown.without(audience)
		clear(s.inCooldown)
	}
	if len(audience) == 0 {
		return nil
	}
	s.pairScorer.setJob(&job.Job)
	clear(s.top)
	for block := range slices.Chunk(audience, blockSize) {
		s.scoreBlock(block, idOrder)
	}
	s.audiences[len(s.audiences)-1].Best = s.pool.ranked(s.top)
	return nil
}

// Flush does nothing, since Add leaves nothing for later.
func (s *Shortlister) Flush() {}

// Finish ends the chunk. It returns the audiences, in the order in which their jobs were added. It also returns,
// for each range of candidates, the chunk's jobs that may be among their best, packed for a Ranker.
func (s *Shortlister) Finish() (audiences []scout.Audience, partials [][]byte) {
	partials = make([][]byte, s.pool.Ranges())
	s.bestSoFar.merge(s, func(num int, list topKeys, floor key) {
		partials[num/rangeSize] = appendPartial(partials[num/rangeSize], num%rangeSize, list, floor)
	})
	s.bestSoFar.giveBack(s.workspace)
	return s.audiences, partials
}

func (s *Shortlister) list(slot uint32) topKeys {
	size := s.pool.Settings.ShortlistSize
	return s.lists[int(slot)*size:][:size]
}

// shortlist offers a job's key to a candidate.
func (s *Shortlister) shortlist(row *candidateRow, k key) {
	if size := s.pool.Settings.ShortlistSize; row.slot == 0 {
		row.slot = uint32(len(s.lists) / size)
		s.lists = append(s.lists, make([]key, size)...)
	}
	list := s.list(row.slot)
	list.offer(k)
	row.floor = max(row.floor, list.floor().score())
}
