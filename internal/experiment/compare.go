package experiment

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"scoutmail/internal/store/experiments"
)

const (
	// Level is how often an interval holds the true value.
	Level = 0.95
	// tail is the chance that is left on each side of an interval.
	tail = (1 - Level) / 2
	// perPeople is how many people a rate is for.
	perPeople = 100

	// With less than this, intervals are too far from their level to be trusted. Each arm needs leastPeople. If the
	// arms were alike, the smaller must expect leastResponders people with an outcome.
	leastPeople     = 30
	leastResponders = 10
)

// Verdict says how the treatment compares with the control on one measure.
type Verdict string

// The verdicts.
const (
	TooEarly          Verdict = "too_early"
	Higher            Verdict = "higher"
	Lower             Verdict = "lower"
	NoClearDifference Verdict = "no_clear_difference"
)

// Estimate is a rate for 100 people, and its interval.
type Estimate struct {
	Rate float64 `json:"per_100_people"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// sample is one arm's counts of one kind of outcome. Each person is one observation, since one person's answers to
// different scouts are far from independent.
type sample struct {
	people int
	experiments.Sum
}

func (s sample) mean() float64 { return float64(s.Total) / float64(max(s.people, 1)) }

// variance is that of one person's count.
func (s sample) variance() float64 {
	return (float64(s.Squares) - float64(s.Total)*s.mean()) / float64(max(s.people-1, 1))
}

// estimate gives the exact interval of a Poisson count, made as much wider as people differ more than chance would
// make them. Unlike the mean plus or minus its error, it is never negative, and is not empty when nothing happened.
func (s sample) estimate() Estimate {
	if s.people == 0 {
		return Estimate{}
	}
	dispersion := 1.0
	if s.variance() > 0 {
		dispersion = s.variance() / s.mean()
	}
	events := float64(s.Total) / dispersion
	quantile := func(events, p float64) float64 {
		return perPeople * distuv.Gamma{Alpha: events, Beta: float64(s.people) / dispersion}.Quantile(p)
	}
	e := Estimate{Rate: perPeople * s.mean(), High: quantile(events+1, 1-tail)}
	if s.Total > 0 {
		e.Low = quantile(events, tail)
	}
	return e
}

// neededResponders returns how many people of both arms must have an outcome before the arms are compared.
func neededResponders(control, treatment sample) int {
	smaller := max(min(control.people, treatment.people), 1)
	return (leastResponders*(control.people+treatment.people) + smaller - 1) / smaller
}

// compare returns the treatment's rate minus the control's, which is nil while it is too early.
func compare(control, treatment sample) (*Estimate, Verdict) {
	if min(control.people, treatment.people) < leastPeople ||
		control.People+treatment.People < neededResponders(control, treatment) {
		return nil, TooEarly
	}
	c, t := float64(control.people), float64(treatment.people)
	// A few people make most outcomes. If one arm is small, each of these two variances is too low in some samples,
	// so the larger is used. They are equal for arms of one size.
	separate := control.variance()/c + treatment.variance()/t
	pooled := ((c-1)*control.variance() + (t-1)*treatment.variance()) / (c + t - 2) * (1/c + 1/t)
	critical := distuv.StudentsT{Sigma: 1, Nu: min(c, t) - 1}.Quantile(1 - tail)
	margin := perPeople * critical * math.Sqrt(max(separate, pooled, 0))

	rate := perPeople * (treatment.mean() - control.mean())
	difference := &Estimate{Rate: rate, Low: rate - margin, High: rate + margin}
	switch {
	case difference.Low > 0:
		return difference, Higher
	case difference.High < 0:
		return difference, Lower
	}
	return difference, NoClearDifference
}
