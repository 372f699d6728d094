// Package learning fits the score to what people did about their mail, and judges the result on later days. It does
// no I/O. docs/results.md gives the method in words.
package learning

import (
	"maps"
	"slices"

	"scoutmail/internal/scout"
)

const (
	// WindowDays is how many days of mail are learnt from.
	WindowDays = 28
	// LeastPeople is how many must have responded, both in the earlier days and in the later ones.
	LeastPeople = 50
	// heldOutShare is the least share of the responses that the later days have.
	heldOutShare = 0.25
)

// Input is all that a model is learnt from.
type Input struct {
	// Scouts may be in any order, and Learn changes it. Jobs has the job of each.
	Scouts    []Scout
	Jobs      map[scout.JobNum]*scout.Job
	Catalogue *scout.Catalogue
	// Weights and InForce are the scoring to beat. InForce is nil if no model is.
	Weights scout.Weights
	InForce *scout.Model
}

// Verdict is what came of learning.
type Verdict string

// Only Better comes with a model.
const (
	TooLittleData Verdict = "too_little_data"
	NoBetter      Verdict = "no_better"
	Better        Verdict = "better"
)

// Period is some days of mail, and how many people's responses to it could be used.
type Period struct {
	From   scout.Date `json:"from,omitzero"`
	To     scout.Date `json:"to,omitzero"`
	People int        `json:"people"`
}

// Result is what Learn found.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// A model is fitted to the days of Fitted, and makes Gain on those of Judged.
	Fitted Period `json:"fitted"`
	Judged Period `json:"judged"`
	Gain   Gain   `json:"gain,omitzero"`
	// Model is fitted again to both periods.
	Model *scout.Model `json:"model,omitempty"`
}

// Learn looks for a model that is better than the scoring in force by more than chance.
func Learn(in *Input) (*Result, error) {
	result := &Result{Verdict: TooLittleData}
	if len(in.Scouts) == 0 {
		return result, nil
	}
	first, heldOut, last := in.split()
	sortByPersonAndDay(in.Scouts)
	earlier, later := peopleIn(in.Scouts, first, heldOut-1), peopleIn(in.Scouts, heldOut, last)
	if len(earlier) > 0 {
		result.Fitted = Period{first, heldOut - 1, len(earlier)}
	}
	if len(later) > 0 {
		result.Judged = Period{heldOut, last, len(later)}
	}
	if min(len(earlier), len(later)) < LeastPeople {
		return result, nil
	}
	model, err := in.fit(earlier, heldOut-1)
	if err != nil {
		return nil, err
	}
	if result.Gain, err = in.judge(model, later); err != nil {
		return nil, err
	}
	result.Verdict = NoBetter
	if result.Gain.Low > 0 {
		result.Verdict = Better
		result.Model, err = in.fit(peopleIn(in.Scouts, first, last), last)
	}
	return result, err
}

// split returns the first day of mail, the first of the later days, and the last. The model in force has not seen the
// later days either, or it would have an unfair start.
func (in *Input) split() (first, heldOut, last scout.Date) {
	responses, total := map[scout.Date]float64{}, 0.0
	for i := range in.Scouts {
		s := &in.Scouts[i]
		responded := min(worths[s.Response], 1)
		responses[s.Day] += responded
		total += responded
	}
	days := slices.Sorted(maps.Keys(responses))
	var held float64
	for _, heldOut = range slices.Backward(days) {
		if held += responses[heldOut]; held >= heldOutShare*total {
			break
		}
	}
	if in.InForce != nil {
		heldOut = max(heldOut, in.InForce.Through+1)
	}
	return days[0], heldOut, days[len(days)-1]
}
