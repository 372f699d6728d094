package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// A pool is far larger than a processor's cache, and a read from memory costs more than scoring a pair. This file
// saves such reads in two ways.
//
// First, jobs of one chunk share candidates. So a group of jobs is scored against one tile (a range of candidates
// that fits the cache) before the next tile.
//
// Second, the processor overlaps reads that do not depend on each other. So pairs are scored a batch and a part at
// a time, after a simple loop has prefetched what that part will read.

const (
	// A group ends at either size.
	groupJobs, groupPairs = 256, 1 << 20
	// tilePairs is how many pairs a job has in a tile, on average: enough to pay for loading the job again.
	tilePairs = 64
	// batchSize keeps all that a batch reads in the nearest cache.
	batchSize = 128
)

// appendPairs scores an audience's profiles.
func (t *pairScorer) appendPairs(pairs []pair, audience []scout.CandidateNum, w *weighing) []pair {
	profiles := t.pool.profiles
	for first := 0; first < len(audience); first += batchSize {
		nums := audience[first:min(first+batchSize, len(audience))]
		prefetchProfiles(profiles, nums)
		if work := t.pool.workModel; work != nil {
			prefetchKinds(work.KindOf, nums)
		}
		for _, num := range nums {
			pairs = append(pairs, t.profilePair(num, w))
		}
	}
	return pairs
}

// scoreInTiles finishes the pairs of the waiting jobs.
func (s *Shortlister) scoreInTiles() {
	tiles := 1 + len(s.pairs)/(1+len(s.waiting)*tilePairs)
	for tile := range tiles {
		tileEnd := scout.CandidateNum(s.pool.size() * (tile + 1) / tiles)
		for i := range s.waiting {
			job := &s.waiting[i]
			first := job.next
			for job.next < job.end && s.pairs[job.next].num < tileEnd {
				job.next++
			}
			if job.next == first {
				continue
			}
			s.pairScorer.skills.setJob(job.jobSkills)
			s.pairScorer.resume.setJob(job.jobWords)
			for pairs := range slices.Chunk(s.pairs[first:job.next], batchSize) {
				s.offerPairs(job, s.scoreBatch(pairs, job))
			}
		}
	}
}

// openPair is a pair that may still enter the candidate's shortlist or the job's best.
type openPair struct {
	pair
	// least is the score below which it can enter neither.
	least  scout.Score
	skills uint16
	fit    scout.Fit
}

// scoreBatch adds the skills and then the resumes, and drops a pair once the rest could not save it.
// Whether a pair stays cannot be predicted, so each is written, and the next overwrites one that is dropped.
func (s *Shortlister) scoreBatch(pairs []pair, job *waitingJob) []openPair {
	t, states, batch, units := s.pairScorer, s.states, s.batch[:], &job.weighing.units
	grading, jobFloor := job.grading, job.top.floor()
	prefetchSkills(s.pool.skillModel.Skills, states, pairs)
	kept := 0
	for _, p := range pairs {
		state := &states[p.num]
		skills := t.skills.fit(state.skills)
		p.score += skills.of(units.Skills)
		least := min(state.floor, jobFloor).score()
		batch[kept] = openPair{pair: p, least: least, skills: uint16(skills)}
		kept += bit(grading.score(p.score+units.Resume, t.work.fit(p.signs, skills, whole)) >= least)
	}

	batch, kept = batch[:kept], 0
	prefetchResumes(s.pool.resumeModel.Words, batch)
	for _, c := range batch {
		resume := t.resume.fit(c.num, states[c.num].resumeScale)
		c.fit = t.work.fit(c.signs, fraction(c.skills), resume)
		c.score = grading.score(c.score+c.signs.wordingPart(resume).of(units.Resume), c.fit)
		batch[kept] = c
		kept += bit(c.score >= c.least)
	}
	return batch[:kept]
}

// offerPairs offers scored pairs to the candidates' shortlists and to the job's best.
func (s *Shortlister) offerPairs(job *waitingJob, batch []openPair) {
	s.prefetchLists(batch)
	for _, c := range batch {
		state := &s.states[c.num]
		if k := keyOf(c.score, job.idOrder).withFit(c.fit); k >= state.floor {
			s.shortlist(state, k)
		}
		job.top.offer(keyOf(c.score, state.idOrder).withFit(c.fit))
	}
}

// Each prefetch function returns a sum and is not inlined, because the compiler would otherwise drop its reads.

//go:noinline
func prefetchProfiles(profiles []profile, nums []scout.CandidateNum) (sum uint32) {
	for _, num := range nums {
		sum += profiles[num].Title
	}
	return sum
}

//go:noinline
func prefetchKinds(kinds []uint32, nums []scout.CandidateNum) (sum uint32) {
	for _, num := range nums {
		sum += kinds[num]
	}
	return sum
}

//go:noinline
func prefetchSkills(skills []uint32, states []candidateState, pairs []pair) (sum uint32) {
	for _, p := range pairs {
		sum += states[p.num].slot
	}
	for _, p := range pairs {
		if own := states[p.num].skills; own.First < own.End {
			sum += skills[own.First] + skills[own.End-1]
		}
	}
	return sum
}

//go:noinline
func prefetchResumes(words []byte, batch []openPair) (sum byte) {
	for _, c := range batch {
		first := int(c.num) * resumeBytes
		sum += words[first] + words[first+resumeBytes-1]
	}
	return sum
}

//go:noinline
func (s *Shortlister) prefetchLists(batch []openPair) (sum key) {
	for _, c := range batch {
		list := s.list(&s.states[c.num])
		sum += list[0] + list[len(list)/2] + list[len(list)-1]
	}
	return sum
}
