package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// A learnt model rescales the weights, and adds three parts: the employer, the job's traits and seniority. Each part's
// share of the score is in proportion to the range of its effects, so scores order a band's jobs as the model does.

// model returns one of the pool's models, or nil for scout.NoModel.
func (p *Pool) model(id scout.ModelID) *scout.Model {
	if i := slices.IndexFunc(p.Models, func(m *scout.Model) bool { return m.ID == id }); i >= 0 {
		return p.Models[i]
	}
	return nil
}

// MaxParts shares the whole range of scores as the run would for its control arm, if it had these weights.
func (p *Pool) MaxParts(weights scout.Weights) Parts {
	return maxParts(weights, p.model(p.Settings.Model))
}

// modelScorer holds how much of each learnt part one job earns. Without a model, it earns nothing.
type modelScorer struct {
	model                         *scout.Model
	employerRange, seniorityRange scout.Range

	employer, traits fraction
}

func newModelScorer(model *scout.Model) modelScorer {
	t := modelScorer{model: model}
	if model != nil {
		t.employerRange, t.seniorityRange = model.EmployerRange(), model.Seniority.Range()
	}
	return t
}

func (t *modelScorer) setJob(catalogue *scout.Catalogue, job *scout.Job) {
	if t.model == nil {
		return
	}
	t.employer = placeIn(t.employerRange, t.model.Employers[job.CompanyID])
	t.traits = placeIn(t.model.TraitRange, t.model.TraitEffect(catalogue, job))
}

// seniority takes a candidate's half years, and the least years that the job asks for.
func (t *modelScorer) seniority(half uint8, least scout.Opt[float64]) fraction {
	switch {
	case t.model == nil:
		return 0
	case half == noYears:
		return unknownFit
	}
	return placeIn(t.seniorityRange, t.model.Seniority.At(scout.YearsBeyond(yearsOf(half), least)))
}

// yearsOf is the inverse of halfYears.
func yearsOf(half uint8) scout.Opt[float64] {
	return scout.Opt[float64]{V: float64(half) / 2, Valid: half != noYears}
}

// placeIn returns how far up its range an effect is.
func placeIn(r scout.Range, effect float64) fraction {
	if r.Width() == 0 {
		return 0
	}
	return fractionOf((effect - r.Low) / r.Width())
}
