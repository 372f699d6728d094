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
	waiting   []waitingJob
	batch     [batchSize]openPair
	audiences []scout.Audience
	// arms is scratch space for byArm.
	arms [len(armsByIndex)][]scout.CandidateNum
}

// workspace is the memory that a chunk hands on to the next, since it is slow to get anew from the system.
type workspace struct {
	states []candidateState
	// lists holds each candidate's best jobs of this chunk, at the candidate's slot. Slot 0 is always empty.
	lists []key
	// pairs holds those of the waiting jobs.
	pairs []pair
}

// candidateState is all that scoring a pair needs to find about the candidate. Two fit a cache line.
type candidateState struct {
	// floor is the lowest key that can still be on the candidate's shortlist.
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
	signs workSigns
}

// waitingJob is a job whose pairs with one arm are not yet wholly scored. The arms of a job share its top.
type waitingJob struct {
	// audience is the job's index in the Shortlister's audiences.
	audience  int
	idOrder   uint32
	jobSkills jobSkills
	jobWords  jobWords
	grading   grading
	weighing  *weighing
	// pairs[next:end] are still to do, in order of candidate.
	next, end int
	top       topKeys
}

// NewShortlister takes the sets of all the chunk's keywords.
func NewShortlister(pool *Pool, keywords KeywordSets, history *History, bestSoFar *BestSoFar) *Shortlister {
	s := &Shortlister{
		pool: pool, filter: newFilter(pool, keywords), pairScorer: newPairScorer(pool),
		history: history, inCooldown: newBitset(pool.size()),
		bestSoFar: bestSoFar, workspace: bestSoFar.borrow(),
	}
	s.lists = append(s.lists[:0], make([]key, pool.Settings.ShortlistSize)...)
	for num := range s.states {
		s.states[num] = candidateState{
			skills:      pool.skillModel.Spans[num],
			resumeScale: pool.resumeModel.Scales[num],
			idOrder:     pool.IDOrders[num],
		}
	}
	bestSoFar.copyFloors(s.states)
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
	if len(audience) > 0 && s.history.markInCooldown(s.inCooldown, job) {
		audience = s.inCooldown.without(audience)
		clear(s.inCooldown)
	}
	if len(audience) == 0 {
		return nil
	}
	t := s.pairScorer
	t.setJobForProfiles(&job.Job)
	waiting := waitingJob{
		audience: len(s.audiences) - 1, idOrder: idOrder,
		jobSkills: t.skills.read(&job.Job), jobWords: t.resume.read(&job.Job), grading: t.grading,
		top: make(topKeys, scout.BestPerJob),
	}
	for arm, members := range s.byArm(audience) {
		if len(members) == 0 {
			continue
		}
		waiting.weighing, waiting.next = &t.weighings[arm], len(s.pairs)
		s.pairs = t.appendPairs(s.pairs, members, waiting.weighing)
		waiting.end = len(s.pairs)
		s.waiting = append(s.waiting, waiting)
	}
	if len(s.waiting) >= groupJobs || len(s.pairs) >= groupPairs {
		s.Flush()
	}
	return nil
}

// Flush does all the scoring that is left for later.
func (s *Shortlister) Flush() {
	s.scoreInTiles()
	for _, e := range s.waiting {
		s.audiences[e.audience].Best = s.pool.ranked(e.top)
	}
	s.waiting, s.pairs = s.waiting[:0], s.pairs[:0]
}

// Finish ends the chunk. It returns the audiences, in the order in which their jobs were added. It also returns,
// for each range of candidates, the chunk's jobs that may be among their best, packed for a Ranker.
func (s *Shortlister) Finish() (audiences []scout.Audience, partials [][]byte) {
	s.Flush()
	s.bestSoFar.merge(s)
	partials = make([][]byte, s.pool.Ranges())
	for num := range s.states {
		if state := &s.states[num]; state.slot != 0 {
			partials[num/rangeSize] = appendPartial(partials[num/rangeSize], num%rangeSize, s.list(state), state.floor)
		}
	}
	s.bestSoFar.giveBack(s.workspace)
	return s.audiences, partials
}

func (s *Shortlister) list(state *candidateState) topKeys {
	size := s.pool.Settings.ShortlistSize
	return s.lists[int(state.slot)*size:][:size]
}

// shortlist takes in a key that reaches the candidate's floor.
func (s *Shortlister) shortlist(state *candidateState, k key) {
	if size := s.pool.Settings.ShortlistSize; state.slot == 0 {
		state.slot = uint32(len(s.lists) / size)
		// This makes room for everyone at once, so that the lists are never moved.
		s.lists = slices.Grow(s.lists, s.pool.size()*size-len(s.lists))
		s.lists = append(s.lists, make([]key, size)...)
	}
	list := s.list(state)
	list.replaceFloor(k)
	state.floor = max(state.floor, list.floor())
}
