// Package experiment compares the arms of an experiment.
package experiment

import (
	"context"
	"fmt"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/experiments"
)

// measure is a kind of outcome, under the name that results have for it.
type measure struct {
	name string
	kind scout.ResponseKind
}

// The first primaryMeasures can decide an experiment.
var measures = []measure{
	{"applications", scout.Apply}, {"replies", scout.Reply}, {"clicks", scout.Click},
	{"dismissals", scout.Dismiss}, {"unsubscribes", "unsubscribe"}, {"complaints", "complaint"},
}

const primaryMeasures = 3

// ParseMeasure reads the name of a primary measure.
func ParseMeasure(name string) (scout.ResponseKind, error) {
	i := slices.IndexFunc(measures[:primaryMeasures], func(m measure) bool { return m.name == name })
	if i < 0 {
		return "", fmt.Errorf("%q is not applications, replies or clicks", name)
	}
	return measures[i].kind, nil
}

// Summary says what an experiment is.
type Summary struct {
	Name string `json:"name"`
	// Share is the treatment's, as a percentage.
	Share     string    `json:"share"`
	Settings  []string  `json:"settings"`
	StartedAt time.Time `json:"started_at"`
	StoppedAt time.Time `json:"stopped_at,omitzero"`
}

// Summarise returns an experiment's summary.
func Summarise(e *scout.Experiment) Summary {
	return Summary{e.Name, e.Share.String(), e.Settings, e.StartedAt, e.StoppedAt}
}

// Report is what an experiment has shown so far.
type Report struct {
	Summary
	// Final reports that the figures will not change again, and Shadow that they are about a trial's mail.
	Final  bool `json:"final"`
	Shadow bool `json:"shadow"`
	Slots  int  `json:"slots"`
	// Invented marks the demo's experiment, which never ran.
	Invented bool `json:"invented,omitempty"`

	Control   Arm `json:"control"`
	Treatment Arm `json:"treatment"`

	Level float64 `json:"confidence_level"`
	// Verdict and Conclusion are about the primary measure alone, which is the first of Measures.
	Primary    string        `json:"primary_measure"`
	Verdict    Verdict       `json:"verdict"`
	Conclusion reason.Reason `json:"conclusion"`
	Measures   []Comparison  `json:"measures"`
}

// Arm is the size of one arm. People counts addresses, mailed or not.
type Arm struct {
	People int `json:"people"`
	Mails  int `json:"mails_planned"`
}

// Comparison is one measure in both arms.
type Comparison struct {
	Measure   string `json:"measure"`
	Control   Figure `json:"control"`
	Treatment Figure `json:"treatment"`
	// Difference is the treatment's rate minus the control's. It is nil while it is too early to tell.
	Difference *Estimate `json:"difference"`
	Verdict    Verdict   `json:"verdict"`
}

// Figure is one measure in one arm.
type Figure struct {
	Count int `json:"count"`
	Estimate
}

// Load brings the results up to date, and reports on an experiment.
func Load(ctx context.Context, db *store.Store, e *scout.Experiment) (Report, error) {
	if err := db.Results.Update(ctx); err != nil {
		return Report{}, err
	}
	sums, err := db.Experiments.Sums(ctx, e)
	if err != nil {
		return Report{}, err
	}
	return newReport(e, sums), nil
}

func newReport(e *scout.Experiment, sums *experiments.Sums) Report {
	r := Report{
		Summary: Summarise(e), Final: sums.Final, Shadow: sums.Shadow, Slots: sums.Slots, Level: Level,
		Invented:  sums.Invented,
		Control:   Arm{sums.Control.People, sums.Control.Mails},
		Treatment: Arm{sums.Treatment.People, sums.Treatment.Mails},
	}
	for _, m := range measures {
		control := sample{sums.Control.People, sums.Control.Outcomes[m.kind]}
		treatment := sample{sums.Treatment.People, sums.Treatment.Outcomes[m.kind]}
		c := Comparison{
			Measure:   m.name,
			Control:   Figure{control.Total, control.estimate()},
			Treatment: Figure{treatment.Total, treatment.estimate()},
		}
		c.Difference, c.Verdict = compare(control, treatment)
		if m.kind != e.Measure {
			r.Measures = append(r.Measures, c)
			continue
		}
		r.Measures = slices.Insert(r.Measures, 0, c)
		r.Primary, r.Verdict = m.name, c.Verdict
		r.Conclusion = r.conclusion(control, treatment)
	}
	return r
}

// conclusion puts the verdict into words, and says what is missing if it is too early.
func (r *Report) conclusion(control, treatment sample) reason.Reason {
	switch smaller := min(control.people, treatment.people); {
	case r.Verdict == Higher:
		return reason.Of(reason.TreatmentBetter)
	case r.Verdict == Lower:
		return reason.Of(reason.TreatmentWorse)
	case r.Verdict == NoClearDifference:
		return reason.Of(reason.NoClearWinner)
	case r.Slots == 0:
		return reason.Of(reason.NoSlotYet)
	case smaller < leastPeople:
		return reason.Reason{Code: reason.TooFewPeople, Count: smaller, Limit: leastPeople}
	}
	responders := control.People + treatment.People
	return reason.Reason{Code: reason.TooFewOutcomes, Count: responders, Limit: neededResponders(control, treatment)}
}

// MoreIsBetter reports whether a platform wants more of a measure. Only such a measure can be the primary one.
func MoreIsBetter(name string) bool {
	_, err := ParseMeasure(name)
	return err == nil
}
