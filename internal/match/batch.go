package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// A pool is far larger than a processor's cache, and a read from memory costs more than scoring a pair.
// Two things spare such reads. Jobs that are listed together share candidates, so a group of jobs is scored
// against one tile of candidates, which stays in the cache, before the next. And reads that do not depend on
// each other overlap, so pairs are scored a batch and a part at a time, after a bare loop has touched what
// that part is about to read.

const (
	// A group ends at either size.
	groupJobs, groupPairs = 256, 1 << 20
	// tilePairs is how many pairs a job has in a tile, on average: enough to pay for aiming at the job again.
	tilePairs = 64
	// batchSize keeps all that a batch touches in the nearest cache.
	batchSize = 128
)

// appendPairs scores an audience's profiles.
func (t *target) appendPairs(pairs []pair, audience []scout.CandidateNum) []pair {
	profiles := t.pool.profiles
	for first := 0; first < len(audience); first += batchSize {
		nums := audience[first:min(first+batchSize, len(audience))]
		touchProfiles(profiles, nums)
		for _, num := range nums {
			pairs = append(pairs, pair{num, t.profileScore(&profiles[num])})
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
			e := &s.waiting[i]
			first := e.next
			for e.next < e.end && s.pairs[e.next].num < tileEnd {
				e.next++
			}
			if e.next == first {
				continue
			}
			s.target.skills.aim(e.wishlist)
			s.target.resume.aim(e.wording)
			for pairs := range slices.Chunk(s.pairs[first:e.next], batchSize) {
				s.enter(e, s.scoreBatch(pairs, e.top.floor()))
			}
		}
	}
}

// contender is a pair that may still enter the candidate's shortlist or the job's best.
type contender struct {
	pair
	// least is the score below which it can enter neither.
	least scout.Score
}

// scoreBatch adds the skills and then the resumes, and drops a pair once the rest could not save it.
// Whether a pair stays cannot be predicted, so each is written, and overwritten if it does not.
func (s *Shortlister) scoreBatch(pairs []pair, jobFloor key) []contender {
	t, seats, batch, most := s.target, s.seats, s.batch[:], s.target.most
	touchSkills(s.pool.skillModel.Skills, seats, pairs)
	kept := 0
	for _, p := range pairs {
		seat := &seats[p.num]
		p.score += t.skills.fit(seat.skills).of(most.Skills)
		least := min(seat.floor, jobFloor).score()
		batch[kept] = contender{p, least}
		kept += bit(p.score+most.Resume >= least)
	}

	batch, kept = batch[:kept], 0
	touchResumes(s.pool.resumeModel.Words, batch)
	for _, c := range batch {
		c.score += t.resume.fit(c.num, seats[c.num].resumeScale).of(most.Resume)
		batch[kept] = c
		kept += bit(c.score >= c.least)
	}
	return batch[:kept]
}

// enter offers scored pairs to the candidates' shortlists and to the job's best.
func (s *Shortlister) enter(e *entrant, batch []contender) {
	s.touchLists(batch)
	for _, c := range batch {
		seat := &s.seats[c.num]
		if k := keyOf(c.score, e.idOrder); k >= seat.floor {
			s.shortlist(seat, k)
		}
		e.top.offer(keyOf(c.score, seat.idOrder))
	}
}

// Each touch returns a sum that nobody uses, and is not inlined, or the compiler would drop its reads.

//go:noinline
func touchProfiles(profiles []profile, nums []scout.CandidateNum) (sum uint32) {
	for _, num := range nums {
		sum += profiles[num].Title
	}
	return sum
}

//go:noinline
func touchSkills(skills []uint32, seats []seat, pairs []pair) (sum uint32) {
	for _, p := range pairs {
		sum += seats[p.num].slot
	}
	for _, p := range pairs {
		if own := seats[p.num].skills; own.First < own.End {
			sum += skills[own.First] + skills[own.End-1]
		}
	}
	return sum
}

//go:noinline
func touchResumes(words []byte, batch []contender) (sum byte) {
	for _, c := range batch {
		first := int(c.num) * resumeBytes
		sum += words[first] + words[first+resumeBytes-1]
	}
	return sum
}

//go:noinline
func (s *Shortlister) touchLists(batch []contender) (sum key) {
	for _, c := range batch {
		list := s.list(&s.seats[c.num])
		sum += list[0] + list[len(list)/2] + list[len(list)-1]
	}
	return sum
}
