package match

import (
	"fmt"
	"maps"
	"slices"

	"scoutmail/internal/scout"
)

// Has reports whether the candidate is in the run.
func (p *Pool) Has(num scout.CandidateNum) bool { return slices.Contains(p.present.Members, num) }

// Forget takes a candidate out of a pool that nobody else is using. jobs are all of the run's jobs.
//
// Other candidates' scores must stay as they were, so the learnt statistics stay too, but only as numbers. The pool
// keeps no word of a title or skill that the jobs do not look up, and no label that nobody has.
func (p *Pool) Forget(num scout.CandidateNum, jobs []*scout.JobVersion) {
	if !p.Has(num) {
		return
	}
	p.forgetInSets(num)
	p.indexLists()
	p.forgetAddress(num)
	p.CandidatesByID = without(p.CandidatesByID, num)
	for order, other := range p.CandidatesByID {
		p.IDOrders[other] = uint32(order)
	}
	p.IDOrders[num], p.textRevisions[num] = 0, 0
	for name, field := range p.numbers {
		field.values[num] = 0
		p.numbers[name] = &numberField{values: field.values}
	}
	p.forgetProfile(num)
	clear(p.resumeModel.Words[int(num)*resumeBytes:][:resumeBytes])
	p.resumeModel.Scales[num] = 0
	if p.workModel != nil {
		p.workModel.KindOf[num] = 0
	}
	p.forgetSkills(num, jobs)
	p.forgetTitleWords(jobs)
}

func without(nums []scout.CandidateNum, num scout.CandidateNum) []scout.CandidateNum {
	return slices.DeleteFunc(slices.Clone(nums), func(other scout.CandidateNum) bool { return other == num })
}

func (p *Pool) forgetAddress(num scout.CandidateNum) {
	shared := p.sharedAddresses()
	clear(p.sameAddress)
	for _, sharers := range shared {
		if sharers = without(sharers, num); len(sharers) > 1 {
			p.sameAddress[sharers[0]] = sharers
		}
	}
}

func (p *Pool) forgetInSets(num scout.CandidateNum) {
	p.present = &set{Members: without(p.present.Members, num)}
	p.reachable = &set{Members: without(p.reachable.Members, num)}
	for _, sets := range p.allLabelSets() {
		for label, s := range sets {
			sets[label] = &set{Members: without(s.Members, num)}
			if sets[label].len() == 0 {
				delete(sets, label)
			}
		}
	}
}

func (p *Pool) forgetProfile(num scout.CandidateNum) {
	place := p.profiles[num].FirstPlace
	p.profiles[num] = profile{}
	if place == 0 || slices.ContainsFunc(p.profiles, func(other profile) bool { return other.FirstPlace == place }) {
		return
	}
	// Scoring sizes a table by the dictionary, so a stand-in takes the name's place. No real label has a line break.
	maps.DeleteFunc(p.placeIDs, func(_ string, id uint32) bool { return id == place })
	p.placeIDs[fmt.Sprintln(place)] = place
}

func (p *Pool) forgetSkills(num scout.CandidateNum, jobs []*scout.JobVersion) {
	m := &p.skillModel
	own := m.Spans[num]
	m.Skills, m.Spans[num].End = slices.Delete(m.Skills, int(own.First), int(own.End)), own.First
	for later, length := int(num)+1, own.End-own.First; later < len(m.Spans); later++ {
		m.Spans[later].First -= length
		m.Spans[later].End -= length
	}
	scorer, wanted := newSkillScorer(p), map[uint32]bool{}
	for _, job := range jobs {
		known, _ := scorer.wanted(&job.Job)
		for _, skill := range known {
			wanted[skill.ID] = true
		}
	}
	maps.DeleteFunc(m.IDs, func(_ string, id uint32) bool { return !wanted[id] })
}

func (p *Pool) forgetTitleWords(jobs []*scout.JobVersion) {
	m := &p.titleModel
	reader, words, parts := newWordReader(m.Lexicon, &p.aliases), map[string]bool{}, map[string]bool{}
	for _, job := range jobs {
		for _, word := range reader.readTitle(job.Title) {
			words[word] = true
		}
		// This makes the reader meet the runs of the title's core too.
		reader.coreOf(scout.Fold(job.Title))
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
