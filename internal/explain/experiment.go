package explain

import (
	"context"
	"strings"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Assignment is a candidate's arm in an experiment. It is the zero value outside any.
type Assignment struct {
	Name   string        `json:"name"`
	Arm    scout.Arm     `json:"arm"`
	Detail reason.Reason `json:"detail"`
}

// assignmentIn takes an experiment that may be nil.
func assignmentIn(e *scout.Experiment, address string) Assignment {
	arm := e.ArmOf(address)
	switch arm {
	case scout.Control:
		return Assignment{e.Name, arm, reason.Reason{Code: reason.InControl, Name: e.Name}}
	case scout.Treatment:
		changes := strings.Join(e.Settings, ", ")
		return Assignment{e.Name, arm, reason.Reason{Code: reason.InTreatment, Name: e.Name, Text: changes}}
	}
	return Assignment{}
}

// assignment returns an address's arm in the experiment that scored a run, or else in the one that its next slot
// would follow.
func (e *Explainer) assignment(ctx context.Context, run *scout.Run, address string) (Assignment, error) {
	experiment, err := e.planner.Experiment(ctx, run)
	if scored := run.Settings.Treatment; scored != nil && (experiment == nil || experiment.Split != scored.Split) {
		experiment = &scout.Experiment{Split: scored.Split}
	}
	return assignmentIn(experiment, address), err
}

// assignmentInSlot returns a candidate's arm in a slot that has been planned, by their address at present.
func (e *Explainer) assignmentInSlot(
	ctx context.Context, trial int64, slot scout.SlotKey, num scout.CandidateNum,
) (Assignment, error) {
	experiment, err := e.store.Experiments.OfSlot(ctx, trial, slot)
	if err != nil || experiment == nil {
		return Assignment{}, err
	}
	current, err := e.store.Records.CurrentCandidates(ctx, []scout.CandidateNum{num})
	if err != nil || len(current) == 0 {
		return Assignment{}, err
	}
	return assignmentIn(experiment, scout.Address(current[0].Email)), nil
}
