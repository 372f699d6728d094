package match

import (
	"math/rand/v2"
	"slices"
	"testing"

	"scoutmail/internal/scout"
)

// These are the facts that let batch.go drop a pair.

const boundTrials = 20_000

func below[N ~int32 | ~uint8](r *rand.Rand, end N) N { return N(r.IntN(int(end))) }

// anyFraction often gives one of the ends, where a bound is most likely to be wrong.
func anyFraction(r *rand.Rand) fraction { return min(max(below(r, whole*3/2)-whole/4, 0), whole) }

func TestAScoreNeverFallsWhenItsSumOrItsFitRises(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range boundTrials {
		g := grading{banded: r.IntN(4) > 0, boost: below[scout.Score](r, scout.MaxBoostPoints)}
		sum, fit := below(r, g.unit(scout.MaxScore)), below(r, scout.MaxFit)
		if score := g.score(sum, fit); g.score(sum+1, fit) < score || g.score(sum, fit+1) < score {
			t.Fatalf("under %+v, the score falls after a sum of %v and a fit of %d", g, sum, fit)
		}
	}
}

func TestThePartsNeverAddUpToMoreThanABand(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	weight := func() float64 { return float64(r.IntN(4)) / 3 }
	for range boundTrials {
		weights := scout.Weights{
			Title: 1 + weight(), Skills: weight(), Resume: weight(), Experience: weight(), Salary: weight(),
			Location: weight(), Activity: weight(), Preferences: weight(),
		}
		g, most := grading{banded: r.IntN(2) > 0}, maxParts(weights, nil)
		units := (&Fits{grading: g}).Most(&most)
		units.Work, units.Boost = 0, 0
		if units.Total() > g.unit(scout.MaxScore) {
			t.Fatalf("under %+v, the parts of %+v add up to %v", g, weights, units.Total())
		}
	}
}

func TestNoTextTakesAPairAboveTheMostOfItsKind(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	work := workScorer{byTitle: newMemo[titleSigns](1)}
	for range boundTrials {
		work.resumeWorth = below(r, resumeWorth+1)
		work.byTitle.set(0, titleSigns{
			title: uint16(anyFraction(r)), skills: uint16(skillsWorth),
			described: r.IntN(2) > 0, partTitle: r.IntN(2) > 0,
		})
		kind := kindSigns{
			least: below(r, scout.MaxFit+1), mostByText: below(r, scout.MaxFit+1),
			sameOccupation: r.IntN(2) > 0, described: r.IntN(2) > 0,
		}
		resume := anyFraction(r)
		if fit := work.fit(kind, 0, 0, anyFraction(r), resume); fit > kind.most() {
			t.Fatalf("%+v and %+v earn a fit of %d", kind, work.byTitle.at(0), fit)
		}
		if part := kind.wordingPart(resume); part > whole {
			t.Fatalf("%+v earns %d from a resume of %d", kind, part, resume)
		}
	}
}

func TestShortSkillsEarnTheSameAsAllSkills(t *testing.T) {
	const known, firstSkill = 400, shortSkillEnd - 380
	r := rand.New(rand.NewPCG(4, 0))
	pool := &Pool{skillModel: skillModel{Spans: make([]span, 1), Rarity: make([]float32, firstSkill+known)}}
	model, skills := &pool.skillModel, newSkillScorer(pool)
	skills.listed = true
	for set := range skills.quarters {
		skills.shares[set], skills.quarters[set] = uint16(100*set), uint16(set)
	}
	for skill := range known {
		skills.credits[firstSkill+skill] = 1 << r.IntN(3*standIns)
		skills.lesser[firstSkill+skill] = uint16(r.IntN(2) * r.IntN(1000))
	}
	for range boundTrials {
		model.Skills = model.Skills[:0]
		for range r.IntN(len(shortSkills{}) + 3) {
			model.Skills = append(model.Skills, uint32(firstSkill+r.IntN(known)))
		}
		model.Spans[0].End = uint32(len(model.Skills))
		skills.hasLesser = slices.ContainsFunc(model.Skills, func(id uint32) bool { return skills.lesser[id] > 0 })
		short := model.shorten(model.Spans[0])
		if got, want := skills.shortFit(0, &short), skills.fit(model.Spans[0]); got != want {
			t.Fatalf("skills %v earn %d when short, want %d", model.Skills, got, want)
		}
	}
}
