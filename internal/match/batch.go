package match

import "scoutmail/internal/scout"

// A pool is far larger than a processor's cache, and a read from memory costs more than scoring a pair.
// But reads that do not depend on each other overlap. So an audience is scored a batch at a time and a
// part at a time, and a bare loop touches what each part is about to read.

// batchSize keeps all that a batch touches in the nearest cache.
const batchSize = 128

// contender is a pair that may still enter the candidate's shortlist or the job's best.
type contender struct {
	num scout.CandidateNum
	// least is the score below which it can enter neither.
	score, least scout.Score
}

// stillIn keeps those who could reach their least with at most toCome more.
func stillIn(batch []contender, toCome scout.Score) []contender {
	kept := 0
	for _, c := range batch {
		batch[kept] = c
		kept += bit(c.score+toCome >= c.least)
	}
	return batch[:kept]
}

// scoreBatch adds up each pair's parts, cheapest first, and drops a pair once the rest could not save it.
func (s *Scorer) scoreBatch(nums []scout.CandidateNum) []contender {
	t, batch, jobFloor := s.target, s.batch[:len(nums)], s.top.floor()
	touchProfiles(s.pool.Profiles, s.floors, nums)
	for i, num := range nums {
		p := &s.pool.Profiles[num]
		batch[i] = contender{
			num: num, least: min(s.floors[num], jobFloor).score(),
			score: t.titlePart(p) + t.experiencePart(p) + t.salaryPart(p) + t.locationPart(p) + t.activityPart(p),
		}
	}

	batch = stillIn(batch, t.most.Skills+t.most.Resume)
	touchSkills(&s.pool.SkillModel, batch)
	for i := range batch {
		batch[i].score += t.skillsPart(batch[i].num)
	}

	batch = stillIn(batch, t.most.Resume)
	touchResumes(&s.pool.ResumeModel, batch)
	for i := range batch {
		batch[i].score += t.resumePart(batch[i].num)
	}

	batch = stillIn(batch, 0)
	s.touchLists(batch)
	return batch
}

// Each touch returns a sum that nobody uses, and is not inlined, or the compiler would drop its reads.

//go:noinline
func touchProfiles(profiles []profile, floors []key, nums []scout.CandidateNum) (sum uint32) {
	for _, num := range nums {
		sum += profiles[num].Title + uint32(floors[num])
	}
	return sum
}

//go:noinline
func touchSkills(m *skillModel, batch []contender) (sum uint32) {
	spans, skills := m.Spans, m.Skills
	for _, c := range batch {
		sum += spans[c.num].First
	}
	for _, c := range batch {
		if own := spans[c.num]; own.First < own.End {
			sum += skills[own.First] + skills[own.End-1]
		}
	}
	return sum
}

//go:noinline
func touchResumes(m *resumeModel, batch []contender) (sum uint32) {
	words, scales := m.Words, m.Scales
	for _, c := range batch {
		first := int(c.num) * resumeBytes
		sum += uint32(words[first]) + uint32(words[first+resumeBytes-1]) + uint32(scales[c.num])
	}
	return sum
}

//go:noinline
func (s *Scorer) touchLists(batch []contender) (sum uint32) {
	for _, c := range batch {
		sum += s.slots[c.num]
	}
	for _, c := range batch {
		list := s.list(c.num)
		sum += uint32(list[0] + list[len(list)/2] + list[len(list)-1])
	}
	return sum
}
