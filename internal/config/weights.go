package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scoutmail/internal/scout"
)

// Weight is the weight of one part of the score.
type Weight struct {
	Part  string
	Value float64
}

// NamedWeights lists weights by the names of their parts.
func NamedWeights(weights scout.Weights) (named []Weight) {
	for _, w := range (&Match{Weights: weights}).weights() {
		named = append(named, Weight{w.part, *w.target})
	}
	return named
}

// Reweigh applies changes such as "title=40,skills=10".
func Reweigh(weights scout.Weights, changes string) (scout.Weights, error) {
	m := &Match{Weights: weights}
	settings := m.weights()
	var parts []string
	for _, w := range settings {
		parts = append(parts, w.part)
	}
	for change := range strings.SplitSeq(changes, ",") {
		part, number, _ := strings.Cut(change, "=")
		n := slices.Index(parts, scout.Fold(part))
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if n < 0 || err != nil {
			return weights, fmt.Errorf("%q is not PART=NUMBER, where the parts are %s",
				change, strings.Join(parts, ", "))
		}
		*settings[n].target = value
	}
	return m.Weights, m.validateWeights()
}

func (m *Match) validateWeights() error {
	var errs []error
	for _, w := range m.weights() {
		errs = append(errs, within("weight_"+w.part, *w.target, 0, 1000))
	}
	if m.Weights == (scout.Weights{}) {
		errs = append(errs, errors.New("every weight is 0, so nothing could be scored"))
	}
	return errors.Join(errs...)
}
