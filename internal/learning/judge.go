package learning

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"scoutmail/internal/scout"
)

// Level is that of a Gain's interval. It is strict because the same question may be asked every night.
const Level = 0.99

// Gain is how much likelier one scoring than another makes the jobs that people responded to: 0.05 for 5%.
type Gain struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// judge holds a model against the scoring in force, on the responses of people who are each one unit.
func (in *Input) judge(model *scout.Model, people []person) (Gain, error) {
	gains, worths, err := in.likelihoods(model, people)
	if err != nil {
		return Gain{}, err
	}
	others, _, err := in.likelihoods(in.InForce, people)
	if err != nil {
		return Gain{}, err
	}
	floats.Sub(gains, others)
	// The gain for each response is a ratio of two sums over people. Its error comes from their residuals.
	ratio, count := floats.Sum(gains)/floats.Sum(worths), float64(len(people))
	floats.AddScaled(gains, -ratio, worths)
	standardError := stat.StdErr(stat.StdDev(gains, nil), count) / stat.Mean(worths, nil)
	margin := standardError * distuv.StudentsT{Sigma: 1, Nu: count - 1}.Quantile((1+Level)/2)
	return Gain{Estimate: math.Expm1(ratio), Low: math.Expm1(ratio - margin), High: math.Expm1(ratio + margin)}, nil
}

// likelihoods returns how well a scoring explains each person's responses, and their worth. Only the order and the
// spacing of its scores count: their scale is fitted here, alike for a model and for bare weights.
func (in *Input) likelihoods(model *scout.Model, people []person) (likelihoods, worths []float64, err error) {
	r, effectOf := newRegression(1), in.scoreBy(model)
	in.addRows(r, people, func(parts []float32, s *Scout) ([]float32, [2]int32) {
		return append(parts, float32(effectOf(s))), [2]int32{}
	})
	if err := r.solve(); err != nil {
		return nil, nil, err
	}
	r.eachPerson(func(first int, chances []float64) {
		likelihood, worth := r.likelihood(first, chances)
		likelihoods, worths = append(likelihoods, likelihood), append(worths, worth)
	})
	return likelihoods, worths, nil
}

// scoreBy returns what places a scout within its band under a model, or under the bare weights if model is nil.
func (in *Input) scoreBy(model *scout.Model) func(*Scout) float64 {
	parts, ofJobs := model.PartEffects(in.Weights), map[scout.JobNum]float64{}
	if model == nil {
		model = &scout.Model{}
	}
	for num, job := range in.Jobs {
		ofJobs[num] = model.Employers[job.CompanyID] + model.TraitRange.Clamp(model.TraitEffect(in.Catalogue, job))
	}
	return func(s *Scout) float64 {
		effect := ofJobs[s.Job] + model.Seniority.At(s.YearsBeyond)
		for i, part := range parts.All() {
			effect += *part * float64(s.Earned[i])
		}
		return effect
	}
}
