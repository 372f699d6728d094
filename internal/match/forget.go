package match

import (
	"fmt"
	"maps"
	"slices"

	"scoutmail/internal/scout"
)

// Among returns those of a run's numbers whose candidates are in the pool.
func (p *Pool) Among(nums []scout.CandidateNum) []scout.CandidateNum {
	present, move := p.marked(p.present.Members), p.inRun()
	return slices.DeleteFunc(slices.Clone(nums), func(num scout.CandidateNum) bool {
		return !move.covers(num) || !present[num-p.shard.Offset]
	})
}

// ownNums returns the pool's own numbers for those of a run's candidates that it has.
func (p *Pool) ownNums(nums []scout.CandidateNum) []scout.CandidateNum {
	return p.inRun().appendTo(nil, &set{Members: p.Among(nums)})
}

// marks has true at the numbers of some of a pool's candidates.
type marks []bool

func (p *Pool) marked(nums []scout.CandidateNum) marks {
	m := make(marks, len(p.IDOrders))
	for _, num := range nums {
		m[num] = true
	}
	return m
}

// without returns those of nums who are not marked.
func (m marks) without(nums []scout.CandidateNum) []scout.CandidateNum {
	return slices.DeleteFunc(slices.Clone(nums), func(num scout.CandidateNum) bool {
		return int(num) < len(m) && m[num]
	})
}

// Forget takes candidates out of a pool that nobody else is using. jobs are all of the run's jobs. Every
// shard of the run must forget them, since each has the words that the run learnt from them.
//
// Other candidates' scores must stay as they were, so the learnt statistics stay too, but only as numbers. The pool
// keeps no word of a title or skill that the jobs do not look up, and no label that nobody has.
func (p *Pool) Forget(nums []scout.CandidateNum, jobs []*scout.JobVersion) {
	nums = p.ownNums(nums)
	gone := p.marked(nums)
	p.forgetInSets(gone)
	p.indexLists()
	p.forgetAddresses(gone)
	p.CandidatesByID = gone.without(p.CandidatesByID)
	for order, other := range p.CandidatesByID {
		p.IDOrders[other] = uint32(order)
	}
	for _, num := range nums {
		p.IDOrders[num] = 0
		for _, field := range p.numbers {
			field.values[num] = 0
		}
		clear(p.resumeModel.Words[int(num)*resumeBytes:][:resumeBytes])
		p.resumeModel.Scales[num] = 0
		if p.workModel != nil {
			p.workModel.KindOf[num] = 0
		}
		if p.IsShard() {
			p.shard.RunOrders[num] = 0
		}
	}
	for name, field := range p.numbers {
		p.numbers[name] = &numberField{values: field.values}
	}
	p.forgetProfiles(nums)
	p.forgetSkills(gone, jobs)
	p.forgetTitleWords(jobs)
	p.forgetOccupations(jobs)
	p.forgetLabelHolders(jobs)
}

// forgetOccupations keeps the hashes only of those that the platform lists or a job gives.
func (p *Pool) forgetOccupations(jobs []*scout.JobVersion) {
	if p.workModel == nil {
		return
	}
	wanted, listed := map[uint64]bool{}, p.Catalogue.Labels(occupationsField)
	for _, label := range listed.All() {
		wanted[hashText(listed.Key(label.Code))] = true
	}
	for _, job := range jobs {
		for _, key := range slices.Concat(p.occupationKeys(job.Occupations), p.occupationKeys(job.Scout.Occupations)) {
			wanted[hashText(key)] = true
		}
	}
	maps.DeleteFunc(p.workModel.IDs, func(hash uint64, _ uint32) bool { return !wanted[hash] })
}

// forgetLabelHolders drops the counts that no job looks up. The hash of a rare label would show that someone had it.
func (p *Pool) forgetLabelHolders(jobs []*scout.JobVersion) {
	if p.workModel == nil || len(p.workModel.LabelHolders) == 0 {
		return
	}
	wanted := map[uint64]bool{}
	for _, c := range p.Catalogue.Conditions {
		if c.Kind != scout.AnyOf || c.Job.Declared == nil {
			continue
		}
		for _, job := range jobs {
			for _, key := range p.taxonomies[c.Candidate.Subject].appendKeys(nil, c.Job.List(&job.Job)) {
				wanted[labelHash(c, key)] = true
			}
		}
	}
	maps.DeleteFunc(p.workModel.LabelHolders, func(hash uint64, _ uint32) bool { return !wanted[hash] })
}

func (p *Pool) forgetAddresses(gone marks) {
	// Only a run that is still being scored needs these.
	p.shard.OutsidersPairs = nil
	shared := p.sharedAddresses()
	clear(p.sameAddress)
	for _, sharers := range shared {
		if sharers = gone.without(sharers); len(sharers) > 1 {
			p.sameAddress[sharers[0]] = sharers
		}
	}
}

func (p *Pool) forgetInSets(gone marks) {
	p.present = &set{Members: gone.without(p.present.Members)}
	p.reachable = &set{Members: gone.without(p.reachable.Members)}
	for _, sets := range p.allLabelSets() {
		for label, s := range sets {
			sets[label] = &set{Members: gone.without(s.Members)}
			if sets[label].len() == 0 {
				delete(sets, label)
			}
		}
	}
}

func (p *Pool) forgetProfiles(nums []scout.CandidateNum) {
	unused := map[uint32]bool{}
	for _, num := range nums {
		unused[p.profiles[num].FirstPlace] = true
		p.profiles[num] = profile{}
	}
	for _, other := range p.profiles {
		delete(unused, other.FirstPlace)
	}
	// Scoring sizes a table by the dictionary, so a stand-in takes the name's place. No real label has a line break.
	maps.DeleteFunc(p.placeIDs, func(_ string, id uint32) bool { return unused[id] })
	for place := range unused {
		p.placeIDs[fmt.Sprintln(place)] = place
	}
}

func (p *Pool) forgetSkills(gone marks, jobs []*scout.JobVersion) {
	m := &p.skillModel
	all := m.Skills
	m.Skills = nil
	for num, own := range m.Spans {
		m.Spans[num].First = uint32(len(m.Skills))
		if !gone[num] {
			m.Skills = append(m.Skills, all[own.First:own.End]...)
		}
		m.Spans[num].End = uint32(len(m.Skills))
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
