package match

import (
	"fmt"
	"maps"
	"slices"

	"scoutmail/internal/scout"
)

// Has reports whether the candidate is in the run.
func (p *Pool) Has(num scout.CandidateNum) bool {
	return p.Present.len() > 0 && slices.Contains(p.Present.Members, num)
}

// Forget takes a candidate out of a pool that nobody else is using. jobs are all of the run's, and the others'
// scores for them stay as they were. So what was learnt stays too, but only as numbers: the pool keeps no word
// of a title or skill that those jobs do not look up, and no label that nobody has.
func (p *Pool) Forget(num scout.CandidateNum, jobs []*scout.JobVersion) {
	if !p.Has(num) {
		return
	}
	without := func(nums []scout.CandidateNum) []scout.CandidateNum {
		return slices.DeleteFunc(slices.Clone(nums), func(other scout.CandidateNum) bool { return other == num })
	}
	for _, s := range []*set{p.Present, p.Reachable, p.Anywhere} {
		if s != nil {
			*s = set{Members: without(s.Members)}
		}
	}
	for _, sets := range []labelSets{p.Occupations, p.Industries, p.Skills, p.Places, p.AvoidCompany, p.AvoidJob} {
		for label, s := range sets {
			if *s = (set{Members: without(s.Members)}); s.len() == 0 {
				delete(sets, label)
			}
		}
	}
	for _, twin := range p.Twins[num] {
		if p.Twins[twin] = without(p.Twins[twin]); twin == num || len(p.Twins[twin]) < 2 {
			delete(p.Twins, twin)
		}
	}
	p.CandidatesByID = without(p.CandidatesByID)
	for order, other := range p.CandidatesByID {
		p.IDOrders[other] = uint32(order)
	}
	p.MinSalaries[num], p.Years[num], p.ActiveDays[num], p.IDOrders[num], p.TextRevisions[num] = 0, 0, 0, 0, 0
	place := p.Profiles[num].FirstPlace
	if p.Profiles[num] = (profile{}); !slices.ContainsFunc(p.Profiles, func(other profile) bool { return other.FirstPlace == place }) {
		// The dictionary keeps its size, by which scoring sizes a table. No label has a line break.
		if maps.DeleteFunc(p.PlaceIDs, func(_ string, id uint32) bool { return id == place }); place != 0 {
			p.PlaceIDs[fmt.Sprintln(place)] = place
		}
	}
	clear(p.ResumeModel.Words[int(num)*resumeBytes:][:resumeBytes])
	p.ResumeModel.Scales[num] = 0
	p.forgetSkills(num, jobs)
	p.forgetTitleWords(jobs)
	p.index()
}

func (p *Pool) forgetSkills(num scout.CandidateNum, jobs []*scout.JobVersion) {
	m := &p.SkillModel
	own := m.Spans[num]
	m.Skills, m.Spans[num].End = slices.Delete(m.Skills, int(own.First), int(own.End)), own.First
	for later, length := int(num)+1, own.End-own.First; later < len(m.Spans); later++ {
		m.Spans[later].First -= length
		m.Spans[later].End -= length
	}
	target, wanted := newSkillTarget(p), map[uint32]bool{}
	for _, job := range jobs {
		known, _ := target.wanted(&job.Job)
		for _, skill := range known {
			wanted[skill.ID] = true
		}
	}
	maps.DeleteFunc(m.IDs, func(_ string, id uint32) bool { return !wanted[id] })
}

func (p *Pool) forgetTitleWords(jobs []*scout.JobVersion) {
	m := &p.TitleModel
	reader, words, parts := newWordReader(m.Lexicon, p.Aliases.Groups), map[string]bool{}, map[string]bool{}
	for _, job := range jobs {
		for _, word := range reader.read(runsOf(scout.Fold(job.Title))) {
			words[word] = true
		}
	}
	var keep func(run string)
	keep = func(run string) {
		if !parts[run] {
			parts[run] = true
			eachCut(run, func(left, right string) {
				keep(left)
				keep(right)
			})
		}
	}
	for run := range reader.known {
		keep(run)
	}
	maps.DeleteFunc(m.WordIDs, func(word string, _ uint32) bool { return !words[word] })
	maps.DeleteFunc(m.Lexicon, func(run string, _ uint32) bool { return !parts[run] })
}
