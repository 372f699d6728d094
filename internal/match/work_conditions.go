package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// A condition singles people out if it asks for something that they have done or can do, and that not many have.
// Years, activity, industries, places, levels and exclusions never do.

const (
	// A condition is broad if it admits more than one in broadShare. Fewer than leastToJudge people cannot show that.
	broadShare   = 4
	leastToJudge = 100
	// An own field may hold anything, from licences to hours. Only a label that is as rare as this singles out.
	ownLabelShare = 10
)

// isBroad takes the rarity of something among so many people.
func isBroad(itsRarity float64, among int) bool {
	return among >= leastToJudge && itsRarity < rarity(among/broadShare, among)
}

func (t *workScorer) singlesOutByOccupation(job *scout.Job) bool {
	holders := 0
	for _, id := range t.appendIDs(nil, job.Scout.Occupations) {
		holders += int(t.model.Holders[id])
	}
	return holders > 0 && !isBroad(rarity(holders, t.model.Candidates), t.model.Candidates)
}

func (t *workScorer) singlesOutByAbility(job *scout.Job) bool {
	if slices.ContainsFunc(job.Scout.Skills, t.isSpecificSkill) {
		return true
	}
	// Keywords that cannot be parsed leave the job out of the run.
	keywords, _ := scout.ParseKeywords(job.Scout.Keywords)
	return t.needsSpecificWord(keywords) || t.needsRareLabel(job)
}

func (t *workScorer) isSpecificSkill(skill string) bool {
	skills := &t.pool.skillModel
	id, known := skills.IDs[t.pool.aliases.skillKey(t.pool.aliases.label(skill))]
	return !known || !isBroad(float64(skills.Rarity[id]), t.model.Candidates)
}

// needsSpecificWord reports whether everyone who satisfies k has a word that not many resumes have.
func (t *workScorer) needsSpecificWord(k *scout.Keywords) bool {
	switch {
	case k == nil || k.Op == scout.KeywordNot:
		return false
	case k.Op == scout.KeywordAnd:
		return slices.ContainsFunc(k.Operands, t.needsSpecificWord)
	case k.Op == scout.KeywordOr:
		return !slices.ContainsFunc(k.Operands, func(k *scout.Keywords) bool { return !t.needsSpecificWord(k) })
	}
	resumes, terms := &t.pool.resumeModel, t.terms.read(nil, k.Term)
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term term) bool {
		word := resumes.words[term]
		return word == 0 || !isBroad(resumes.Rarity[word], t.model.Resumes)
	})
}

func (t *workScorer) needsRareLabel(job *scout.Job) bool {
	if len(job.OwnRules) == 0 {
		return false
	}
	return slices.ContainsFunc(t.pool.Catalogue.Conditions, func(c *scout.Condition) bool {
		if c.Kind != scout.AnyOf || c.BlankPasses || !c.Job.IsSet(job) {
			return false
		}
		if field := c.Job.Declared; field == nil || field.Type != scout.OwnLabel {
			return false
		}
		return t.pool.labelHolders(c, c.Job.List(job))*ownLabelShare <= t.model.Candidates
	})
}
