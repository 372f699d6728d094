package scout

import (
	"fmt"
	"slices"
	"strconv"
)

// ModelID numbers the learnt models of an installation.
type ModelID int64

// NoModel scores by the weights alone.
const NoModel ModelID = 0

func (id ModelID) String() string {
	if id == NoModel {
		return "none"
	}
	return strconv.FormatInt(int64(id), 10)
}

// ParseModelID is the inverse of String.
func ParseModelID(text string) (ModelID, error) {
	if text == NoModel.String() {
		return NoModel, nil
	}
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 1 {
		return NoModel, fmt.Errorf("%q is neither the number of a model nor %s", text, NoModel)
	}
	return ModelID(id), nil
}

// Model is what was learnt from outcomes. It never changes, and holds nothing about any candidate.
// An effect is the logarithm of how much likelier something makes a response. Whatever is not listed has none.
type Model struct {
	ID ModelID `json:"id"`
	// Through is the last day of mail that it learnt from.
	Through Date `json:"through"`
	// Factors multiply each weight's share of the weights. The product is the effect of earning that whole part.
	Factors Weights `json:"factors"`
	// Employers has the effect of each company, by id.
	Employers map[string]float64 `json:"employers,omitempty"`
	// Fields have the effects of a job's values. Their sum is kept within TraitRange.
	Fields     []FieldEffects `json:"fields,omitempty"`
	TraitRange Range          `json:"trait_range"`
	// Seniority is about a person's years beyond those that the job asks for.
	Seniority EffectSteps `json:"seniority,omitempty"`
}

// Range is the lowest and the highest of some effects. The zero Range holds only "no effect".
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// With returns the range widened to hold an effect.
func (r Range) With(effect float64) Range { return Range{min(r.Low, effect), max(r.High, effect)} }

// Width is the most that one effect in the range can be above another.
func (r Range) Width() float64 { return r.High - r.Low }

// Clamp returns the nearest effect in the range.
func (r Range) Clamp(effect float64) float64 { return min(max(effect, r.Low), r.High) }

// FieldEffects are the effects of one field of jobs. Labels is by the labels' keys.
type FieldEffects struct {
	Field  string             `json:"field"`
	Labels map[string]float64 `json:"labels,omitempty"`
	Steps  EffectSteps        `json:"steps,omitempty"`
}

// EffectStep is the effect that a number gains once it reaches From.
type EffectStep struct {
	From   float64 `json:"from"`
	Effect float64 `json:"effect"`
}

// EffectSteps are in rising order of From.
type EffectSteps []EffectStep

// At returns the effect of a number. A missing one has none.
func (s EffectSteps) At(number Opt[float64]) (effect float64) {
	for _, step := range s {
		if number.Valid && number.V >= step.From {
			effect += step.Effect
		}
	}
	return effect
}

// Range returns the range of At.
func (s EffectSteps) Range() (r Range) {
	for _, step := range s {
		r = r.With(s.At(Some(step.From)))
	}
	return r
}

// EmployerRange returns the range of the employers' effects.
func (m *Model) EmployerRange() (r Range) {
	for _, effect := range m.Employers {
		r = r.With(effect)
	}
	return r
}

// TraitEffect adds up the effects of a job's values. A field that the catalogue no longer has adds nothing.
func (m *Model) TraitEffect(catalogue *Catalogue, job *Job) (effect float64) {
	for _, learnt := range m.Fields {
		i := slices.IndexFunc(catalogue.Jobs, func(f *Field[Job]) bool { return f.Name == learnt.Field })
		if i < 0 {
			continue
		}
		labels, number := TraitsIn(catalogue.Jobs[i], job)
		for _, key := range labels {
			effect += learnt.Labels[key]
		}
		effect += learnt.Steps.At(number)
	}
	return effect
}

// PartEffects returns the effect of earning the whole of each weighted part. A nil model changes no weight's share.
func (m *Model) PartEffects(weights Weights) Weights {
	var total float64
	for _, weight := range weights.All() {
		total += *weight
	}
	for i, weight := range weights.All() {
		*weight /= total
		if m != nil {
			*weight *= *m.Factors.All()[i]
		}
	}
	return weights
}

// YearsBeyond returns a person's years beyond those that a job asks for. A job that names none asks for 0.
func YearsBeyond(years, asked Opt[float64]) Opt[float64] {
	return Opt[float64]{V: years.V - asked.V, Valid: years.Valid}
}
