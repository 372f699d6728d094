package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// The skills part is the share of a job's skills that the candidate has, each weighted by rarity.

type skillModel struct {
	IDs dictionary
	// Holders counts, by skill, the candidates who have it, and Total those who list any.
	Holders []int
	Total   int
	Spans   []span
	Skills  []uint32
}

func newSkillModel(size int) skillModel {
	return skillModel{IDs: dictionary{}, Holders: []int{0}, Spans: make([]span, size)}
}

// add takes a candidate's folded skills.
func (m *skillModel) add(num scout.CandidateNum, skills []string) {
	first := len(m.Skills)
	for _, skill := range skills {
		id := m.IDs.id(skill)
		if int(id) == len(m.Holders) {
			m.Holders = append(m.Holders, 0)
		}
		if !slices.Contains(m.Skills[first:], id) {
			m.Skills = append(m.Skills, id)
			m.Holders[id]++
		}
	}
	m.Spans[num] = span{uint32(first), uint32(len(m.Skills))}
	m.Total += bit(len(skills) > 0)
}

// skillTarget is one job's skills, as the share of the part that each earns.
type skillTarget struct {
	model  *skillModel
	shares []fraction
	wanted []string
}

func newSkillTarget(model *skillModel) skillTarget {
	return skillTarget{model: model, shares: make([]fraction, len(model.Holders))}
}

func (t *skillTarget) aim(job *scout.Job) {
	m := t.model
	for _, skill := range t.wanted {
		t.shares[m.IDs[skill]] = 0
	}
	t.wanted = t.wanted[:0]
	for _, skill := range slices.Concat(job.Skills, job.Scout.Skills) {
		t.wanted = append(t.wanted, scout.Fold(skill))
	}
	slices.Sort(t.wanted)
	t.wanted = slices.Compact(t.wanted)
	var total float64
	for _, skill := range t.wanted {
		total += rarity(m.Holders[m.IDs[skill]], m.Total)
	}
	for _, skill := range t.wanted {
		t.shares[m.IDs[skill]] = fractionOf(rarity(m.Holders[m.IDs[skill]], m.Total) / total)
	}
}

func (t *skillTarget) fit(num scout.CandidateNum) fraction {
	own := t.model.Spans[num]
	if len(t.wanted) == 0 || own.First == own.End {
		return unknownLikeness
	}
	var sum fraction
	for _, skill := range t.model.Skills[own.First:own.End] {
		sum += t.shares[skill]
	}
	return min(sum, whole)
}
