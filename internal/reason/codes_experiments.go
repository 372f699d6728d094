package reason

// Where someone stands in an experiment.
const (
	InControl   Code = "in_control"
	InTreatment Code = "in_treatment"
	HeldOut     Code = "held_out"
)

// What an experiment's report concludes.
const (
	NoSlotYet       Code = "no_slot_yet"
	TooFewPeople    Code = "too_few_people"
	TooFewOutcomes  Code = "too_few_outcomes"
	TreatmentBetter Code = "treatment_better"
	TreatmentWorse  Code = "treatment_worse"
	NoClearWinner   Code = "no_clear_winner"
)
