package match

import (
	"scoutmail/internal/memory"
	"scoutmail/internal/scout"
)

// A pair matters only if it enters the candidate's shortlist or the job's best, and each has a floor that it must
// reach. So a pair is scored in steps, the cheapest first: the occupations, the profile, the resume and the fit.
// After each step its bound is the score that it would get if all the later steps gave their most. A score never
// falls when a part or the fit rises, so a pair whose bound is below both floors can be dropped.
//
// A pool is far larger than a processor's cache, and a read from memory costs more than a step. So each step takes a
// batch of pairs, and prefetches what will be read soon. The processor also cannot guess which pairs stay. So a loop
// writes every pair to its result without a branch, and the next pair overwrites one that is dropped.

const (
	// blockSize is how many of an audience are bounded before any is scored in full. Their rows fit the cache.
	blockSize = 2048
	// batchSize keeps all that a batch reads in the nearest cache.
	batchSize = 64
	// resumesAhead is how many pairs early a resume is prefetched.
	resumesAhead = 8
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
	pairs := s.startPairs(block)
	// Scoring the likeliest pairs first raises the job's floor, so that more of the others are dropped.
	var likely scout.Score
	if s.top.floor() == 0 {
		likely = boundReachedBy(len(s.top), pairs)
	}
	first, rest := s.divide(pairs, likely)
	s.finishPairs(first, jobOrder)
	s.finishPairs(rest, jobOrder)
}

// startPairs takes a block through the steps that read only its rows.
func (s *Shortlister) startPairs(block []scout.CandidateNum) []pair {
	count := 0
	for len(block) > 0 {
		nums := block[:min(batchSize, len(block))]
		block = block[len(nums):]
		s.pairScorer.work.compareKinds(s.rows, nums)
		// Until the job's best are full, every pair matters.
		if s.top.floor() > 0 {
			nums = s.keepByBand(nums)
		}
		s.addProfiles(s.pairs[count:], nums, block[:min(batchSize, len(block))])
		count += len(nums)
	}
	return s.pairs[:count]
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

// keepByBand drops, in place, those whose occupations keep them below both floors, whatever all the parts earn.
func (s *Shortlister) keepByBand(nums []scout.CandidateNum) []scout.CandidateNum {
	t, kept, jobFloor := s.pairScorer, 0, s.top.floor().score()
	mostSum := t.grading.unit(scout.MaxScore)
	for _, num := range nums {
		row := &s.rows[num]
		bound := t.grading.score(mostSum, t.work.signs(row.kind).most())
		nums[kept] = num
		kept += bit(bound >= min(row.floor, jobFloor))
	}
	return nums[:kept]
}

// addProfiles starts a pair for each candidate, with every weighted part but the resume. Meanwhile it prefetches
// the rows of the next batch.
func (s *Shortlister) addProfiles(pairs []pair, nums, next []scout.CandidateNum) {
	t, c := s.pairScorer, &s.pairScorer.circumstances
	for i, num := range nums {
		if i < len(next) {
			s.prefetchRow(next[i])
		}
		row := &s.rows[num]
		skills := t.skills.shortFit(num, &row.skills)
		title := t.title.fit(row.Title)
		w, signs := &t.weighings[row.Arm], t.work.signs(row.kind)
		units, p := &w.units, &pairs[i]
		p.sum = signs.wordingPart(title).of(units.Title) +
			skills.of(units.Skills) +
			w.byYears[row.HalfYears] +
			t.pay.fit(&row.profile, c.salaryFit(&row.profile)).of(units.Salary) +
			c.locationFit(&row.profile).of(units.Location) +
			fraction(row.Activity).of(units.Activity) +
			t.preferences.fit(num).of(units.Preferences) +
			w.jobPoints
		p.bound = t.grading.score(p.sum+units.Resume, signs.most())
		p.num, p.signs, p.skills = num, signs, uint16(skills)
		p.arm, p.floor, p.title, p.slot, p.resumeScale = row.Arm, row.floor, row.Title, row.slot, row.resumeScale
	}
	for i := len(nums); i < len(next); i++ {
		s.prefetchRow(next[i])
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
		s.addFits(batch)
		s.offerToJob(batch)
		s.offerToCandidates(batch, jobOrder)
	}
}

// addResumes returns the pairs that still matter.
func (t *pairScorer) addResumes(batch []*pair, jobFloor scout.Score) []*pair {
	for _, p := range batch[:min(resumesAhead, len(batch))] {
		t.resume.prefetch(p.num)
	}
	kept := 0
	for i, p := range batch {
		if i+resumesAhead < len(batch) {
			t.resume.prefetch(batch[i+resumesAhead].num)
		}
		resume := t.resume.fit(p.num, p.resumeScale)
		p.resume = uint16(resume)
		p.sum += p.signs.wordingPart(resume).of(t.weighings[p.arm].units.Resume)
		p.bound = t.grading.score(p.sum, p.signs.most())
		batch[kept] = p
		kept += p.matters(jobFloor)
	}
	return batch[:kept]
}

// addFits also prefetches the lists that the pairs are likely to enter.
func (s *Shortlister) addFits(batch []*pair) {
	t := s.pairScorer
	for _, p := range batch {
		memory.Prefetch(s.list(p.slot))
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
	for _, p := range batch[:kept] {
		s.shortlist(p.num, keyOf(p.bound, jobOrder).withFit(p.fit))
	}
}
