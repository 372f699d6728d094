package scout

// Scoring is all that decides how an eligible pair is scored. A run has one for each arm of an experiment.
type Scoring struct {
	Weights Weights `json:"weights"`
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
	return Scoring{Weights: s.Weights}
}
