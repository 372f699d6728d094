package match_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

// randomModel gives large effects to a market's employers and traits. The traits' sum often leaves its range.
func randomModel(g matchtest.Generator, m *matchtest.Market, id scout.ModelID) *scout.Model {
	model := &scout.Model{
		ID: id, Employers: map[string]float64{}, TraitRange: scout.Range{Low: -1, High: 1},
		Seniority: scout.EffectSteps{{From: 1, Effect: g.NormFloat64()}, {From: 4, Effect: g.NormFloat64()}},
		Fields:    []scout.FieldEffects{{Field: "removed_since", Labels: map[string]float64{"a": 1}}},
	}
	for _, factor := range model.Factors.All() {
		*factor = 0.1 + 3*g.Float64()
	}
	for _, job := range m.Jobs {
		model.Employers[job.CompanyID] = g.NormFloat64()
	}
	for _, field := range m.Catalogue.TraitFields() {
		effects := scout.FieldEffects{
			Field: field.Name, Labels: map[string]float64{}, Steps: scout.EffectSteps{{From: 2, Effect: 0.5}},
		}
		for i := range m.Jobs {
			labels, _ := scout.TraitsIn(field, &m.Jobs[i])
			for _, label := range labels {
				effects.Labels[label] = g.NormFloat64()
			}
		}
		model.Fields = append(model.Fields, effects)
	}
	return model
}

func TestUnderModelsShortlistsAreExactAndFitsAndBandsStay(t *testing.T) {
	for seed := range uint64(3) {
		run, now := newRun()
		run.Settings.ChunkJobs, run.Settings.ShortlistSize = 1+int(seed)*150, 4
		g := matchtest.NewGenerator(seed, now)
		m := g.Market(200, 120)
		g.Extend(m)
		plainPool, _, err := m.Build(run)
		require.NoError(t, err)

		m.Models = []*scout.Model{randomModel(g, m, 1), randomModel(g, m, 2)}
		run.Settings.Model = 1
		run.Settings.Treatment = &scout.TreatmentScoring{
			Split:   scout.Split{Name: "model", Share: scout.Everyone / 2},
			Scoring: scout.Scoring{Weights: run.Settings.Weights, Model: 2},
		}
		holdAgainstOracle(t, g, m, run)

		pool, _, err := m.Build(run)
		require.NoError(t, err)
		encoded, err := pool.Encode()
		require.NoError(t, err)
		pool, err = match.DecodePool(encoded)
		require.NoError(t, err)
		plain, learnt := match.NewScorer(plainPool, nil), match.NewScorer(pool, nil)
		var employer, traits, seniority scout.Score
		for i := range m.Jobs {
			num := 1 + g.Uint32N(uint32(len(m.Candidates)))
			before, after := plain.Parts(&m.Jobs[i], num), learnt.Parts(&m.Jobs[i], num)
			require.Equal(t, before.Fit, after.Fit)
			require.Equal(t, before.Work, after.Work)
			require.LessOrEqual(t, after.Total()-after.Boost, max(2*after.Work, scout.MaxScore/4))
			employer, traits, seniority = employer+after.Employer, traits+after.Traits, seniority+after.Seniority
		}
		require.Positive(t, min(employer, traits, seniority))
	}
}

func TestAnEmployerThatTheModelNeverSawIsNeutral(t *testing.T) {
	w := newSmallMarket()
	w.Models = []*scout.Model{{
		ID: 1, Factors: scout.Weights{Title: 1}, Employers: map[string]float64{"liked": 0.5, "disliked": -0.5},
	}}
	w.run.Settings.Model = 1
	num := w.candidate(scout.Candidate{Title: "Nurse"})
	scorer := w.open(t, &scout.Job{Title: "Nurse"})
	for company, share := range map[string]float64{"liked": 1, "new": 0.5, "disliked": 0} {
		parts := scorer.Parts(&scout.Job{Title: "Nurse", CompanyID: company}, num)
		require.InDelta(t, share, parts.Employer.Float()/parts.Most.Employer.Float(), 0.001, company)
	}
}
