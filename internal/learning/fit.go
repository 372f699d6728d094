package learning

import (
	"maps"
	"math"
	"slices"

	"scoutmail/internal/scout"
)

const (
	// labelSpread is the first guess of how much the labels of one field, or the employers, differ in effect.
	// The data then corrects it, down to leastSpread.
	labelSpread, leastSpread = 0.4, 0.02
	// stepSpread is the same for the steps of a number. A small one makes the effects of near numbers alike.
	stepSpread = 0.15
	// numberSteps is how many equal groups the jobs are cut into by a number.
	numberSteps = 5
	// An employer or a label that has fewer than leastScouts gets no effect, so that none reflects one person.
	leastScouts = 10
)

// seniorityCuts are in years. They are further apart where a year matters less.
var seniorityCuts = []float64{1, 2, 3, 5, 7, 10, 13, 16, 20, 25}

// labelTerms has the term of each label of one field, or of each employer.
type labelTerms map[string]int

// stepTerms has the terms of a number's steps, which begin at cuts.
type stepTerms struct {
	cuts  []float64
	terms []int
}

type fieldTerms struct {
	field  *scout.Field[scout.Job]
	labels labelTerms
	steps  stepTerms
}

// fitting is the regression of one model, and what its terms stand for.
type fitting struct {
	*regression
	employers labelTerms
	fields    []fieldTerms
	seniority stepTerms
	// shown counts the scouts of each term of a job.
	shown map[int]int
}

// fit returns the model that best explains some people's responses.
func (in *Input) fit(people []person, through scout.Date) (*scout.Model, error) {
	f := &fitting{regression: newRegression(scout.WeightCount), employers: labelTerms{}, shown: map[int]int{}}
	scouts := map[scout.JobNum]int{}
	for _, own := range people {
		for i := range own {
			scouts[own[i].Job]++
		}
	}
	nums := slices.Sorted(maps.Keys(scouts))
	jobs := make([]*scout.Job, len(nums))
	for i, num := range nums {
		jobs[i] = in.Jobs[num]
	}
	for _, field := range in.Catalogue.TraitFields() {
		f.fields = append(f.fields, fieldTerms{field, labelTerms{}, f.addSteps(cutsOf(field, jobs))})
	}
	jobCells := make(map[scout.JobNum]int32, len(nums))
	for i, num := range nums {
		jobCells[num] = f.addJob(jobs[i], scouts[num])
	}
	f.seniority = f.addSteps(seniorityCuts)
	seniorityCells := make([]int32, len(seniorityCuts)+1)
	for reached := range seniorityCells {
		seniorityCells[reached] = f.addCell(f.seniority.terms[:reached]...)
	}
	shares := (*scout.Model)(nil).PartEffects(in.Weights)
	in.addRows(f.regression, people, func(parts []float32, s *Scout) ([]float32, [2]int32) {
		for i, share := range shares.All() {
			parts = append(parts, float32(*share)*s.Earned[i])
		}
		return parts, [2]int32{jobCells[s.Job], seniorityCells[len(f.seniority.reachedBy(s.YearsBeyond))]}
	})

	if err := f.solve(); err != nil {
		return nil, err
	}
	information, dispersion := f.information(), f.dispersion()
	f.estimateSpread(f.employers, information, dispersion)
	for _, field := range f.fields {
		f.estimateSpread(field.labels, information, dispersion)
	}
	if err := f.solve(); err != nil {
		return nil, err
	}
	model := f.model(through)
	for _, job := range jobs {
		model.TraitRange = model.TraitRange.With(model.TraitEffect(in.Catalogue, job))
	}
	return model, nil
}

// cutsOf returns where the steps of a field's number begin. The first is the lowest, and tells it from a blank.
func cutsOf(field *scout.Field[scout.Job], jobs []*scout.Job) (cuts []float64) {
	var numbers []float64
	for _, job := range jobs {
		if _, number := scout.TraitsIn(field, job); number.Valid {
			numbers = append(numbers, number.V)
		}
	}
	slices.Sort(numbers)
	if distinct := slices.Compact(slices.Clone(numbers)); len(distinct) <= 2*numberSteps {
		return distinct
	}
	for step := range numberSteps {
		cuts = append(cuts, numbers[step*len(numbers)/numberSteps])
	}
	return slices.Compact(cuts)
}

func (f *fitting) addSteps(cuts []float64) stepTerms {
	steps := stepTerms{cuts: cuts}
	for range cuts {
		steps.terms = append(steps.terms, f.addParam(stepSpread))
	}
	return steps
}

// reachedBy returns the terms of the steps that a number reaches.
func (s stepTerms) reachedBy(number scout.Opt[float64]) []int {
	reached := 0
	for number.Valid && reached < len(s.cuts) && number.V >= s.cuts[reached] {
		reached++
	}
	return s.terms[:reached]
}

// addJob returns the cell of a job that has so many scouts.
func (f *fitting) addJob(job *scout.Job, scouts int) int32 {
	var terms []int
	addLabel := func(known labelTerms, label string) {
		if known[label] == 0 {
			known[label] = f.addParam(labelSpread)
		}
		terms = append(terms, known[label])
		f.shown[known[label]] += scouts
	}
	addLabel(f.employers, job.CompanyID)
	for _, field := range f.fields {
		labels, number := scout.TraitsIn(field.field, job)
		for _, label := range labels {
			addLabel(field.labels, label)
		}
		terms = append(terms, field.steps.reachedBy(number)...)
	}
	return f.addCell(terms...)
}

// estimateSpread sets the prior of some labels to how much they differ beyond chance (empirical Bayes, by moments).
// So a field that makes no difference adds next to no noise to the score.
func (f *fitting) estimateSpread(labels labelTerms, information []float64, dispersion float64) {
	terms := slices.Sorted(maps.Values(labels))
	var excess, weight float64
	for _, term := range terms {
		// Without the prior's pull, the effect would be pull/known, and its variance by chance dispersion/known.
		known := information[term]
		pull := f.params[term] * (known + 1/(labelSpread*labelSpread))
		// Beyond the prior's own weight, more evidence about one label says little more about the spread.
		evidence := 1 + known*labelSpread*labelSpread
		trust := 1 / (evidence * evidence)
		excess += trust * (pull*pull - dispersion*known)
		weight += trust * known * known
	}
	spread := leastSpread
	if excess > 0 && weight > 0 {
		spread = min(max(math.Sqrt(excess/weight), leastSpread), 2*labelSpread)
	}
	for _, term := range terms {
		f.spreads[term] = spread
	}
}

func (f *fitting) model(through scout.Date) *scout.Model {
	m := &scout.Model{Through: through, Employers: f.labelEffects(f.employers), Seniority: f.stepEffects(f.seniority)}
	for i, factor := range f.factors() {
		*m.Factors.All()[i] = factor
	}
	for _, field := range f.fields {
		effects := scout.FieldEffects{
			Field: field.field.Name, Labels: f.labelEffects(field.labels), Steps: f.stepEffects(field.steps),
		}
		if len(effects.Labels)+len(effects.Steps) > 0 {
			m.Fields = append(m.Fields, effects)
		}
	}
	return m
}

// effect rounds to a hundredth. That drops the many effects that are too small to matter.
func (f *fitting) effect(term int) float64 { return math.Round(f.params[term]*100) / 100 }

func (f *fitting) labelEffects(labels labelTerms) map[string]float64 {
	effects := map[string]float64{}
	for label, term := range labels {
		if effect := f.effect(term); effect != 0 && f.shown[term] >= leastScouts {
			effects[label] = effect
		}
	}
	return effects
}

func (f *fitting) stepEffects(steps stepTerms) (effects scout.EffectSteps) {
	for i, term := range steps.terms {
		if effect := f.effect(term); effect != 0 {
			effects = append(effects, scout.EffectStep{From: steps.cuts[i], Effect: effect})
		}
	}
	return effects
}
