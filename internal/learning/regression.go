package learning

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// regression explains which of each person's scouts drew their responses. It is a Poisson regression with a fixed
// effect for each person, so how readily someone responds, or opens mail at all, drops out of it.
//
// A scout's effect is the sum of its parts, each times a factor above 0, and of the terms in its cells. Every
// parameter has a normal prior at 0, which keeps it there as far as there is no evidence.
type regression struct {
	// ends has the index after each person's last row.
	ends []int
	rows []row
	// parts has width values for each row.
	parts []float32
	width int
	// cells lists the terms of each cell. Rows share cells, such as those of their job and their day.
	cells [][]int

	// params has the logarithm of what all factors share, then that of each factor's own share, and then the terms.
	// spreads has the standard deviation of each one's prior.
	params, spreads []float64
}

type row struct {
	worth float64
	// cells is padded with 0, the empty cell.
	cells [5]int32
}

// The priors of the factors are wide: the data may well make one of them several times larger or smaller.
const (
	sharedFactorSpread = 1.5
	ownFactorSpread    = 1
)

func newRegression(width int) *regression {
	r := &regression{width: width, cells: [][]int{nil}}
	r.addParam(sharedFactorSpread)
	for range width {
		r.addParam(ownFactorSpread)
	}
	return r
}

// addParam returns the index of a new parameter.
func (r *regression) addParam(spread float64) int {
	r.params, r.spreads = append(r.params, 0), append(r.spreads, spread)
	return len(r.params) - 1
}

// addCell returns the number of a new cell.
func (r *regression) addCell(terms ...int) int32 {
	r.cells = append(r.cells, terms)
	return int32(len(r.cells) - 1)
}

// factors returns what multiplies each part.
func (r *regression) factors() []float64 {
	factors := make([]float64, r.width)
	for i := range factors {
		factors[i] = math.Exp(r.params[0] + r.params[1+i])
	}
	return factors
}

// eachPerson visits each person's first row, and the chance of each of their rows to be the one that a response is to.
func (r *regression) eachPerson(visit func(first int, chances []float64)) {
	factors, cellEffects := r.factors(), make([]float64, len(r.cells))
	for cell, terms := range r.cells {
		for _, term := range terms {
			cellEffects[cell] += r.params[term]
		}
	}
	var chances []float64
	first := 0
	for _, end := range r.ends {
		chances = chances[:0]
		for n := first; n < end; n++ {
			var effect float64
			for i, part := range r.parts[n*r.width:][:r.width] {
				effect += factors[i] * float64(part)
			}
			for _, cell := range r.rows[n].cells {
				effect += cellEffects[cell]
			}
			chances = append(chances, effect)
		}
		highest := floats.Max(chances)
		for i, effect := range chances {
			chances[i] = math.Exp(effect - highest)
		}
		floats.Scale(1/floats.Sum(chances), chances)
		visit(first, chances)
		first = end
	}
}

// likelihood returns the log-likelihood of one person's responses, and their worth.
func (r *regression) likelihood(first int, chances []float64) (likelihood, worth float64) {
	for i, chance := range chances {
		if own := r.rows[first+i].worth; own > 0 {
			likelihood += own * math.Log(chance)
			worth += own
		}
	}
	return likelihood, worth
}

// loss returns the negative logarithm of the posterior, and writes its gradient.
func (r *regression) loss(gradient []float64) (loss float64) {
	byPart, byCell := make([]float64, r.width), make([]float64, len(r.cells))
	r.eachPerson(func(first int, chances []float64) {
		likelihood, worth := r.likelihood(first, chances)
		loss -= likelihood
		for i, chance := range chances {
			n := first + i
			excess := worth*chance - r.rows[n].worth
			for k, part := range r.parts[n*r.width:][:r.width] {
				byPart[k] += excess * float64(part)
			}
			for _, cell := range r.rows[n].cells {
				byCell[cell] += excess
			}
		}
	})
	r.sumByTerm(gradient, byCell)
	floats.MulTo(gradient[1:1+r.width], byPart, r.factors())
	gradient[0] = floats.Sum(gradient[1 : 1+r.width])
	for i, param := range r.params {
		precision := 1 / (r.spreads[i] * r.spreads[i])
		loss += precision * param * param / 2
		gradient[i] += precision * param
	}
	return loss
}

// sumByTerm gives each term the sum of a value over the cells that have it.
func (r *regression) sumByTerm(sums, byCell []float64) {
	clear(sums)
	for cell, terms := range r.cells {
		for _, term := range terms {
			sums[term] += byCell[cell]
		}
	}
}

// information returns roughly how much the rows say about each parameter: one over the variance of its estimate.
func (r *regression) information() []float64 {
	information, expected := make([]float64, len(r.params)), make([]float64, len(r.cells))
	var total float64
	r.eachPerson(func(first int, chances []float64) {
		_, worth := r.likelihood(first, chances)
		total += worth
		for i, chance := range chances {
			for _, cell := range r.rows[first+i].cells {
				expected[cell] += worth * chance * (1 - chance)
			}
		}
	})
	r.sumByTerm(information, expected)
	for term, responses := range information {
		information[term] = max(responses*(1-responses/total), 0)
	}
	// A factor's effect ordinarily varies by about a tenth among one person's jobs.
	for i := range 1 + r.width {
		information[i] = total / 100
	}
	return information
}

// dispersion returns how much the worths vary around the fit, as a multiple of what the regression assumes.
func (r *regression) dispersion() float64 {
	var found, assumed float64
	r.eachPerson(func(first int, chances []float64) {
		_, worth := r.likelihood(first, chances)
		for i, chance := range chances {
			residual := r.rows[first+i].worth - worth*chance
			found += residual * residual
			assumed += worth * chance * (1 - chance)
		}
	})
	return found / assumed
}

const (
	mostIterations = 100
	// tolerance is in standard errors.
	tolerance = 0.05
)

// solve moves the parameters to their most probable values.
func (r *regression) solve() error {
	// The search goes far quicker in units of about one standard error.
	units := r.information()
	for i, spread := range r.spreads {
		units[i] = 1 / math.Sqrt(units[i]+1/(spread*spread))
	}
	var at []float64
	var loss float64
	gradient := make([]float64, len(units))
	// One pass over the rows gives both the loss and its gradient, which the optimiser asks for one after the other.
	evaluate := func(x []float64) float64 {
		if !floats.Equal(x, at) {
			at = append(at[:0], x...)
			floats.MulTo(r.params, x, units)
			loss = r.loss(gradient)
		}
		return loss
	}
	problem := optimize.Problem{Func: evaluate, Grad: func(scaled, x []float64) {
		evaluate(x)
		floats.MulTo(scaled, gradient, units)
	}}
	start := floats.DivTo(make([]float64, len(units)), r.params, units)
	settings := &optimize.Settings{GradientThreshold: tolerance, MajorIterations: mostIterations}
	result, err := optimize.Minimize(problem, start, settings, &optimize.LBFGS{})
	// A search that can get no further still returns its best point, which is then judged like any other.
	if result == nil || math.IsInf(result.F, 0) || math.IsNaN(result.F) {
		return fmt.Errorf("fitting the model: %w", err)
	}
	floats.MulTo(r.params, result.X, units)
	return nil
}
