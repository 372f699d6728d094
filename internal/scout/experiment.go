package scout

import (
	"fmt"
	"regexp"
	"slices"
	"time"
)

// Experiment tries some changes on a share of all addresses. Only its end ever changes.
type Experiment struct {
	ID int64
	Split
	// Settings are the changes as people read them, such as "min_fit=75".
	Settings []string
	Changes  Changes
	// Measure is the kind of outcome that decides the experiment. Empty is Apply.
	Measure ResponseKind
	// Trial numbers the shadow trial in which it was started, and with which it ends. It is 0 outside a trial.
	Trial     int64
	StartedAt time.Time
	StoppedAt time.Time
	// Revision is that of its start. A run from then on scores the treatment by Changes.Scoring.
	Revision int64
}

// Changes are what an arm does differently. Whatever is nil or empty follows the settings.
type Changes struct {
	Scoring     *Scoring   `json:"scoring,omitempty"`
	MinFit      *Fit       `json:"min_fit,omitempty"`
	Pacing      Pacing     `json:"pacing,omitempty"`
	JobsPerMail int        `json:"jobs_per_mail,omitempty"`
	Templates   *Templates `json:"templates,omitempty"`
	// HoldOut keeps all mail from the arm.
	HoldOut bool `json:"hold_out,omitempty"`
}

// Templates has the text of template files, by their names. With none, the built-in ones are used.
type Templates map[string]string

// ArmOf returns the arm of an address. The experiment may be nil, and then there is none.
func (e *Experiment) ArmOf(address string) Arm {
	if e == nil {
		return NoArm
	}
	return e.Split.ArmOf(address)
}

// ChangesOf returns what an arm does differently. The experiment may be nil if there is no arm.
func (e *Experiment) ChangesOf(arm Arm) Changes {
	if arm != Treatment {
		return Changes{}
	}
	return e.Changes
}

// Stopped reports whether later slots ignore the experiment.
func (e *Experiment) Stopped() bool { return !e.StoppedAt.IsZero() }

// Repeats reports whether two experiments were asked for in the same words.
func (e *Experiment) Repeats(other *Experiment) bool {
	return e.Split == other.Split && e.Measure == other.Measure && slices.Equal(e.Settings, other.Settings)
}

var experimentName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,63}$`)

// Check returns why the experiment cannot start.
func (e *Experiment) Check() error {
	switch {
	case !experimentName.MatchString(e.Name):
		return fmt.Errorf("%q cannot name an experiment: use up to 64 letters, digits, dots, hyphens and underscores, "+
			"and begin with a letter or a digit", e.Name)
	case e.Share <= 0 || e.Share >= Everyone:
		return fmt.Errorf("a share of %s leaves one arm empty, so nothing could be compared", e.Share)
	}
	return nil
}

// Participant is a candidate whom a slot of an experiment could have mailed.
type Participant struct {
	Candidate CandidateNum
	// Person is the lowest number at the candidate's address. All who share an address count as one.
	Person CandidateNum
	Arm    Arm
}
