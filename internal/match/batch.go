package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// A pair matters only if it enters the candidate's shortlist or the job's best, and each has a floor that it must
// reach. So a pair is scored in steps, the cheapest first: the profile, the skills, the resume and the fit. After
// each step its bound is the score that it would get if all the later steps gave their most. A score never falls
// when a part or the fit rises, so a pair whose bound is below both floors can be dropped.
//
// A pool is far larger than a processor's cache, and a read from memory costs more than a step. The processor
// overlaps reads that do not depend on each other, so each step takes a batch of pairs, after a simple loop has
// prefetched what it will read. Nor can the processor guess which pairs stay. So each loop writes every pair to
// its result, and the next pair overwrites one that is dropped.

const (
	// blockSize is how many of an audience are bounded before any is scored in full. Their rows fit the cache.
	blockSize = 4096
	// batchSize keeps all that a batch reads in the nearest cache.
	batchSize = 64
)

// pair is a member of a job's audience who is being scored.
type pair struct {
	num scout.CandidateNum
	// sum has the weighted parts so far. After the last step, bound is the score.
	sum, bound     scout.Score
	signs          kindSigns
	skills, resume uint16
	fit            scout.Fit

	// The rest is copied from the candidate's row, which may have left the cache by the later steps.
	arm         uint8
	floor       scout.Score
	title, slot uint32
	resumeScale float32
}

// matters returns 1 if the pair may reach either floor, and otherwise 0.
func (p *pair) matters(jobFloor scout.Score) int { return bit(p.bound >= min(p.floor, jobFloor)) }

// scoreBlock offers some of a job's audience to the job's best, and the job to their shortlists.
func (s *Shortlister) scoreBlock(block []scout.CandidateNum, jobOrder uint32) {
	t, pairs := s.pairScorer, s.pairs[:0]
	for nums := range slices.Chunk(block, batchSize) {
		prefetchRows(s.rows, nums)
		t.work.compareKinds(s.rows, nums)
		added := t.addProfiles(s.pairs[len(pairs):], s.rows, nums, s.top.floor().score())
		t.addSkills(added, s.rows)
		pairs = s.pairs[:len(pairs)+len(added)]
	}
	// Scoring the likeliest pairs first raises the job's floor, so that more of the others are dropped.
	var likely scout.Score
	if s.top.floor() == 0 {
		likely = boundReachedBy(len(s.top), pairs)
	}
	first, rest := s.divide(pairs, likely)
	s.finishPairs(first, jobOrder)
	s.finishPairs(rest, jobOrder)
}

// compareKinds gives byKind the kinds of a batch of candidates.
func (t *workScorer) compareKinds(rows []candidateRow, nums []scout.CandidateNum) {
	var unknown [batchSize]uint32
	count := 0
	for _, num := range nums {
		unknown[count] = rows[num].kind
		count += bit(!t.byKind.has(rows[num].kind))
	}
	for _, kind := range unknown[:count] {
		t.byKind.set(kind, t.compareKind(kind))
	}
}

// addProfiles starts pairs with every weighted part but the skills and the resume. It returns those that matter.
func (t *pairScorer) addProfiles(
	pairs []pair, rows []candidateRow, nums []scout.CandidateNum, jobFloor scout.Score,
) []pair {
	c, kept := &t.circumstances, 0
	for _, num := range nums {
		row := &rows[num]
		title := t.title.fit(row.Title)
		w, signs := &t.weighings[row.Arm], t.work.signs(row.kind)
		units, p := &w.units, &pairs[kept]
		p.num, p.floor, p.signs = num, row.floor, signs
		p.sum = signs.wordingPart(title).of(units.Title) +
			c.experience[row.HalfYears].of(units.Experience) +
			t.pay.fit(&row.profile, c.salaryFit(&row.profile)).of(units.Salary) +
			c.locationFit(&row.profile).of(units.Location) +
			fraction(row.Activity).of(units.Activity) +
			t.preferences.fit(num).of(units.Preferences) +
			w.jobPoints + w.learnt.seniority[row.HalfYears].of(units.Seniority)
		p.bound = t.grading.score(p.sum+units.Skills+units.Resume, signs.most())
		kept += p.matters(jobFloor)
	}
	return pairs[:kept]
}

func (t *pairScorer) addSkills(pairs []pair, rows []candidateRow) {
	for i := range pairs {
		p := &pairs[i]
		row := &rows[p.num]
		skills := t.skills.shortFit(p.num, &row.skills)
		p.skills, p.arm, p.title, p.slot, p.resumeScale = uint16(skills), row.Arm, row.Title, row.slot, row.resumeScale
		units := &t.weighings[row.Arm].units
		p.sum += skills.of(units.Skills)
		p.bound = t.grading.score(p.sum+units.Resume, p.signs.most())
	}
}

// boundReachedBy returns a bound that about count of the pairs reach.
func boundReachedBy(count int, pairs []pair) scout.Score {
	const step = 1 << 11
	var counts [scout.MaxScore/step + 1]uint16
	for i := range pairs {
		counts[uint32(pairs[i].bound)/step]++
	}
	for n := len(counts) - 1; n > 0; n-- {
		if count -= int(counts[n]); count <= 0 {
			return scout.Score(n * step)
		}
	}
	return 0
}

// divide returns the pairs whose bound reaches a score, and the rest. Both last until the next call.
func (s *Shortlister) divide(pairs []pair, score scout.Score) (reaching, rest []*pair) {
	high, low := 0, 0
	for i := range pairs {
		reaches := bit(pairs[i].bound >= score)
		s.likely[high], s.unlikely[low] = &pairs[i], &pairs[i]
		high, low = high+reaches, low+1-reaches
	}
	return s.likely[:high], s.unlikely[:low]
}

// finishPairs takes the pairs that still matter through the last steps.
func (s *Shortlister) finishPairs(pairs []*pair, jobOrder uint32) {
	var room [batchSize]*pair
	for next := 0; next < len(pairs); {
		count, jobFloor := 0, s.top.floor().score()
		for ; next < len(pairs) && count < batchSize; next++ {
			room[count] = pairs[next]
			count += pairs[next].matters(jobFloor)
		}
		batch := s.pairScorer.addResumes(room[:count], jobFloor)
		s.pairScorer.addFits(batch)
		s.offerToJob(batch)
		s.offerToCandidates(batch, jobOrder)
	}
}

// addResumes returns the pairs that still matter.
func (t *pairScorer) addResumes(batch []*pair, jobFloor scout.Score) []*pair {
	prefetchResumes(t.pool.resumeModel.Words, batch)
	kept := 0
	for _, p := range batch {
		resume := t.resume.fit(p.num, p.resumeScale)
		p.resume = uint16(resume)
		p.sum += p.signs.wordingPart(resume).of(t.weighings[p.arm].units.Resume)
		p.bound = t.grading.score(p.sum, p.signs.most())
		batch[kept] = p
		kept += p.matters(jobFloor)
	}
	return batch[:kept]
}

func (t *pairScorer) addFits(batch []*pair) {
	for _, p := range batch {
		p.fit = t.work.fit(p.signs, p.title, t.title.fit(p.title), fraction(p.skills), fraction(p.resume))
		p.bound = t.grading.score(p.sum, p.fit)
	}
}

func (s *Shortlister) offerToJob(batch []*pair) {
	var room [batchSize]*pair
	count, jobFloor := 0, s.top.floor().score()
	for _, p := range batch {
		room[count] = p
		count += bit(p.bound >= jobFloor)
	}
	// Read in a loop of their own, the orders come from memory together.
	var keys [batchSize]key
	for i, p := range room[:count] {
		keys[i] = keyOf(p.bound, s.pool.IDOrders[p.num]).withFit(p.fit)
	}
	for _, k := range keys[:count] {
		s.top.offer(k)
	}
}

// offerToCandidates spoils the batch.
func (s *Shortlister) offerToCandidates(batch []*pair, jobOrder uint32) {
	kept := 0
	for _, p := range batch {
		batch[kept] = p
		kept += bit(p.bound >= p.floor)
	}
	s.prefetchLists(batch[:kept])
	for _, p := range batch[:kept] {
		s.shortlist(&s.rows[p.num], keyOf(p.bound, jobOrder).withFit(p.fit))
	}
}

// Each prefetch function returns a sum and is not inlined, because the compiler would otherwise drop its reads.

//go:noinline
func prefetchRows(rows []candidateRow, nums []scout.CandidateNum) (sum uint32) {
	for _, num := range nums {
		sum += rows[num].kind
	}
	return sum
}

//go:noinline
func prefetchResumes(words []byte, batch []*pair) (sum byte) {
	for _, p := range batch {
		first := int(p.num) * resumeBytes
		sum += words[first] + words[first+resumeBytes-1]
	}
	return sum
}

//go:noinline
func (s *Shortlister) prefetchLists(batch []*pair) (sum key) {
	for _, p := range batch {
		list := s.list(p.slot)
		sum += list[0] + list[len(list)/2] + list[len(list)-1] + key(s.rows[p.num].slot)
	}
	return sum
}
