package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// PairOnDate says what the slots of one date did with a pair.
type PairOnDate struct {
	Date        scout.Date `json:"date"`
	CandidateID string     `json:"candidate_id"`
	JobID       string     `json:"job_id"`
	// Shadow reports that the slots are those of a shadow trial.
	Shadow bool     `json:"shadow"`
	Mail   Decision `json:"mail"`
	// Slots has what each of them recorded about the pair, earliest first.
	Slots []SlotDecision `json:"slots"`
	// Experiment is that of the date's last slot.
	Experiment Assignment `json:"experiment,omitzero"`
}

// PairOn explains a pair by the slots of a date: a running trial's, or else the real ones. It needs their run only
// for a pair that they recorded nothing about, so it serves for as long as the ledger is kept.
func (e *Explainer) PairOn(ctx context.Context, date scout.Date, candidateID, jobID string) (*PairOnDate, error) {
	key, err := e.keyOf(ctx, candidateID, jobID)
	if err != nil {
		return nil, err
	}
	trial, err := e.store.Ledger.ShadowTrial(ctx)
	if err != nil {
		return nil, err
	}
	records, jobs, err := e.pairRecords(ctx, e.store.Ledger.Of(trial), ofDate(date), &key)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, fmt.Errorf("no slot of %s has been planned, or its ledger is older than keep_mail_days", date)
	}
	p := &PairOnDate{Date: date, CandidateID: candidateID, JobID: jobID, Shadow: trial != 0}
	if p.Experiment, err = e.assignmentInSlot(ctx, trial, records[0].SlotKey, key.candidate); err != nil {
		return nil, err
	}
	if p.Slots, err = slotDecisions(records, key, jobs); err != nil {
		return nil, err
	}
	if len(p.Slots) == 0 {
		p.Mail, err = e.decideByRun(ctx, p, records[0].Run, e.store.Ledger.Of(trial), ofDate(date))
		return p, err
	}
	p.Mail, _, err = recordedDecision(records, key, jobs, func(*slotRecord) bool { return true })
	if err != nil || p.Mail.Outcome != NotDue {
		return p, err
	}
	// A slot weighs no job of someone who is not due, so only the run knows if the pair could have gone at all.
	byRun, err := e.decideByRun(ctx, p, records[0].Run, e.store.Ledger.Of(trial), ofDate(date))
	if byRun.Outcome == Ineligible {
		p.Mail = byRun
	}
	return p, err
}

// Slots returns only what the slots of a date recorded about a pair, as in PairOnDate. It needs no run.
func (e *Explainer) Slots(ctx context.Context, date scout.Date, pair scout.Pair) ([]SlotDecision, error) {
	trial, err := e.store.Ledger.ShadowTrial(ctx)
	if err != nil {
		return nil, err
	}
	key := pairKey{candidate: pair.Candidate, job: pair.Job}
	records, jobs, err := e.pairRecords(ctx, e.store.Ledger.Of(trial), ofDate(date), &key)
	if err != nil {
		return nil, err
	}
	return slotDecisions(records, key, jobs)
}

func ofDate(date scout.Date) func(*scout.Slot) bool {
	return func(slot *scout.Slot) bool { return slot.Date == date }
}

// keyOf finds the numbers of a pair, even if its job or its candidate has been retired.
func (e *Explainer) keyOf(ctx context.Context, candidateID, jobID string) (pairKey, error) {
	candidateIDs, err := e.store.Records.CandidateIDs(ctx)
	if err != nil {
		return pairKey{}, err
	}
	jobIDs, err := e.store.Records.JobIDs(ctx)
	if err != nil {
		return pairKey{}, err
	}
	// Numbers start at 1.
	candidate, job := slices.Index(candidateIDs, candidateID), slices.Index(jobIDs, jobID)
	switch {
	case candidate < 1:
		return pairKey{}, fmt.Errorf("there is no candidate %q", candidateID)
	case job < 1:
		return pairKey{}, fmt.Errorf("there is no job %q", jobID)
	}
	return pairKey{candidate: scout.CandidateNum(candidate), job: scout.JobNum(job)}, nil
}

// decideByRun explains a pair that the wanted slots recorded nothing about, by the run that they were planned from.
func (e *Explainer) decideByRun(
	ctx context.Context, p *PairOnDate, id scout.RunID, from ledger.Ledger, wanted func(*scout.Slot) bool,
) (Decision, error) {
	run, err := e.keptRun(ctx, id)
	if err != nil {
		return Decision{}, err
	}
	if run == nil {
		return Decision{NotRecorded, reason.Reason{Code: reason.RunPruned, Name: fmt.Sprint(id)}}, nil
	}
	candidate, err := e.store.Records.Candidate(ctx, run.Revision, p.CandidateID)
	if errors.Is(err, sqldb.ErrNotFound) {
		return candidateMissing, nil
	} else if err != nil {
		return Decision{}, err
	}
	s, err := e.subject(ctx, run, p.JobID)
	if errors.Is(err, sqldb.ErrNotFound) {
		return jobMissing, nil
	} else if err != nil {
		return Decision{}, err
	}
	shortlists, err := e.store.Runs.Shortlists(ctx, run.ID, []scout.CandidateNum{candidate.Num})
	if err != nil {
		return Decision{}, err
	}
	q := s.questionOf(candidate)
	q.rank(shortlists[candidate.Num])
	err = e.decideBySlots(ctx, q, from, wanted)
	return q.decision, err
}

// keptRun returns a published run, or nil if its results have been pruned.
func (e *Explainer) keptRun(ctx context.Context, id scout.RunID) (*scout.Run, error) {
	kept, err := e.store.Runs.KeptRuns(ctx)
	if i := slices.IndexFunc(kept, func(run *scout.Run) bool { return run.ID == id }); i >= 0 {
		return kept[i], err
	}
	return nil, err
}
