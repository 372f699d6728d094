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

// NewShortlister takes the sets of all the chunk's keywords.
func NewShortlister(pool *Pool, keywords KeywordSets, history *History, bestSoFar *BestSoFar) *Shortlister {
	s := &Shortlister{
		pool: pool, filter: newFilter(pool, keywords), pairScorer: newPairScorer(pool),
		history: history, inCooldown: newBitset(pool.size()),
		bestSoFar: bestSoFar, workspace: bestSoFar.borrow(), top: make(topKeys, scout.BestPerJob),
	}
	if s.workspace == nil {
		s.workspace = newWorkspace(pool)
	}
	bestSoFar.reset(s.workspace)
	return s
}

// Add matches a job. idOrder is from the job's ChunkJob.
// An error is the job's own fault, and leaves the job out.
func (s *Shortlister) Add(job *CompiledJob, idOrder uint32) error {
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
	s.pairScorer.setCompiled(job)
	clear(s.top)
	for block := range slices.Chunk(audience, blockSize) {
		s.scoreBlock(block, idOrder)
	}
	s.audiences[len(s.audiences)-1].Best = s.pool.ranked(s.top)
	return nil
}

// Finish ends the chunk. It returns the audiences, in the order in which their jobs were added. It also returns,
// for each range of candidates, the chunk's jobs that may be among their best, packed for a Ranker.
func (s *Shortlister) Finish() (audiences []scout.Audience, partials [][]byte) {
	partials = make([][]byte, s.pool.Ranges())
	s.bestSoFar.merge(s.workspace, func(num int, list topKeys, floor key) {
		partials[num/rangeSize] = appendPartial(partials[num/rangeSize], num%rangeSize, list, floor)
	})
	s.bestSoFar.giveBack(s.workspace)
	return s.audiences, partials
}
