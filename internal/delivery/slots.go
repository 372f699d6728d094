package delivery

import (
	"cmp"
	"context"
	"errors"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// Slots takes a slot from its opening to its end, all but the sending.
type Slots struct {
	Planner
	Calendar scout.Calendar
	Validity time.Duration
	// RematchWait is the longest that a slot waits for a new match, when its date has a run already.
	RematchWait time.Duration
}

// Open returns the slot, which it creates if need be as of start. One that could send nothing in its
// time comes back abandoned, with the reason.
func (s *Slots) Open(ctx context.Context, key scout.SlotKey, start time.Time) (*scout.Slot, error) {
	now, expires := time.Now(), start.Add(s.Validity)
	refusal := s.refusal(key, now, expires)
	slot, err := s.Store.Ledger.Slot(ctx, key)
	switch {
	case errors.Is(err, sqldb.ErrNotFound):
	case err != nil:
		return nil, err
	case refusal.Given() && slot.State == scout.SlotWaiting && slot.ExpiresAt.After(expires):
		// A stale trigger must not undo a later one.
		return slot, nil
	}
	if slot, err = s.Store.Ledger.OpenSlot(ctx, key, expires); err != nil || !refusal.Given() {
		return slot, err
	}
	if err := s.Store.Ledger.AbandonSlot(ctx, key, refusal); err != nil {
		return nil, err
	}
	return s.Store.Ledger.Slot(ctx, key)
}

func (s *Slots) refusal(key scout.SlotKey, now, expires time.Time) reason.Reason {
	until := expires.In(s.Calendar.Zone).Format("2006-01-02 15:04")
	switch {
	case !now.Before(expires):
		return reason.Reason{Code: reason.TooLate, Until: until}
	case s.Calendar.NextOpen(now, expires).Equal(expires):
		return reason.Reason{Code: reason.NoTimeToSend, Until: until}.Because(s.Calendar.Bars(now))
	}
	return s.Calendar.BarsDate(key.Date)
}

// Write plans a waiting slot from a run and writes its ledger. It leaves any other slot alone.
// Any of holds that is given is a reason for the slot to wait for an operator.
func (s *Slots) Write(ctx context.Context, key scout.SlotKey, id scout.RunID, holds ...reason.Reason) error {
	slot, err := s.Store.Ledger.Slot(ctx, key)
	if err != nil || slot.State != scout.SlotWaiting {
		return err
	}
	if !time.Now().Before(slot.ExpiresAt) {
		return s.Store.Ledger.AbandonSlot(ctx, key, reason.Of(reason.MatchTooLate))
	}
	run, err := s.Store.Runs.Run(ctx, id)
	if err != nil {
		return err
	}
	if run.Shadow != 0 {
		return s.Store.Ledger.AbandonSlot(ctx, key, reason.Of(reason.TrialRun))
	}
	plan, err := s.Plan(ctx, run, key.Date)
	if err != nil {
		return err
	}
	plan.Hold = reason.Join(append(holds, plan.Hold)...)
	return s.Store.Ledger.SavePlan(ctx, key, plan)
}

// Shadow plans a slot from a run of a trial, and writes it to the trial's ledger, unless it is there already.
func (s *Slots) Shadow(ctx context.Context, trial int64, key scout.SlotKey, id scout.RunID) error {
	if _, err := s.Store.Ledger.ShadowSlot(ctx, key); !errors.Is(err, sqldb.ErrNotFound) {
		return err
	}
	run, err := s.Store.Runs.Run(ctx, id)
	switch {
	case err != nil:
		return err
	case run.Shadow != trial:
		return ledger.ErrTrialEnded
	}
	for {
		plan, err := s.Plan(ctx, run, key.Date)
		if err != nil {
			return err
		}
		if blackout := s.Calendar.BarsDate(key.Date); blackout.Given() {
			plan.Mails, plan.Decisions, plan.NotDue, plan.Hold = nil, nil, 0, blackout
			plan.Experiment = nil
		}
		if err := s.Store.Ledger.Of(trial).SavePlan(ctx, key, plan); !errors.Is(err, ledger.ErrStalePlan) {
			return err
		}
	}
}

// Standing is how a slot stands, and what to do next.
type Standing struct {
	Status string        `json:"status"`
	Reason reason.Reason `json:"reason,omitzero"`
	Tally  scout.Tally   `json:"tally"`
	Ended  bool          `json:"ended,omitempty"`
	// Redriven reports that the sources must be checked before any mail goes.
	Redriven bool `json:"redriven,omitempty"`
	// Due reports that mail may go now. If not, nothing changes by itself for Wait.
	Due  bool          `json:"due,omitempty"`
	Wait time.Duration `json:"wait,omitempty"`
}

// Survey settles what dead senders and the clock have left, and says what the slot waits for. live names the
// passes that are running, and trouble is why the latest could not send.
func (s *Slots) Survey(ctx context.Context, key scout.SlotKey, live []string, trouble reason.Reason) (Standing, error) {
	survey, err := s.Store.Ledger.SurveySlot(ctx, key, live)
	if err != nil {
		return Standing{}, err
	}
	slot, now := survey.Slot, time.Now()
	standing := Standing{Status: slot.Status(), Reason: slot.Reason, Tally: survey.Tally, Ended: slot.Ended()}
	standing.Wait, standing.Redriven = slot.ExpiresAt.Sub(now), slot.Redriven
	if !slot.MaySend() || standing.Wait <= 0 {
		return standing, nil
	}
	barred := s.Calendar.Bars(now)
	if survey.NextDue.Valid {
		standing.Wait = s.Calendar.NextOpen(now.Add(survey.NextDue.V), slot.ExpiresAt).Sub(now)
		standing.Due = standing.Wait == 0
	}
	if standing.Reason = cmp.Or(barred, trouble); !standing.Reason.Given() && survey.NextDue.V > 0 {
		standing.Reason = reason.Of(reason.AwaitingRetry)
	}
	if standing.Reason != slot.Reason {
		err = s.Store.Ledger.NoteSlot(ctx, slot, standing.Reason)
	}
	return standing, err
}
