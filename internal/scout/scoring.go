package scout

import "slices"

// Scoring is all that decides how an eligible pair is scored. A run has one for each arm of an experiment.
type Scoring struct {
	Weights Weights `json:"weights"`
	// Model rescales the weights, and adds parts of its own.
	Model ModelID `json:"model,omitempty"`
}

// TreatmentScoring is how a run scores the candidates of an experiment's treatment arm.
type TreatmentScoring struct {
	Split   Split   `json:"split"`
	Scoring Scoring `json:"scoring"`
}

// Scoring returns how the run scores the candidates of an arm.
func (s *MatchSettings) Scoring(arm Arm) Scoring {
	if arm == Treatment && s.Treatment != nil {
		return s.Treatment.Scoring
	}
	return Scoring{Weights: s.Weights, Model: s.Model}
}

// Models returns the learnt models that the run's arms use.
func (s *MatchSettings) Models() []ModelID {
	ids := slices.Compact([]ModelID{s.Model, s.Scoring(Treatment).Model})
	return slices.DeleteFunc(ids, func(id ModelID) bool { return id == NoModel })
}
