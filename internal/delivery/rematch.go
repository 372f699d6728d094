package delivery

import (
	"context"
	"errors"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// rematchShare divides a slot's time to send. The wait for a new match may take one part of it.
const rematchShare = 4

// DayRun is the run that a slot's date has, and what the slot may do to get a newer one.
type DayRun struct {
	// Run is 0 if the date has no published run.
	Run scout.RunID `json:",omitempty"`
	// Input is the revision that a run must have to know of every import so far.
	Input int64
	// Wait is how long the slot may wait for such a run, once it has another to fall back on.
	Wait time.Duration
}

// DayRun looks for the published run of a slot's date. trial is 0 for a real slot.
func (s *Slots) DayRun(ctx context.Context, trial int64, key scout.SlotKey) (day DayRun, err error) {
	switch run, err := s.Store.Runs.PublishedRun(ctx, key.Date); {
	case err == nil:
		day.Run = run.ID
	case !errors.Is(err, sqldb.ErrNotFound):
		return day, err
	}
	day.Wait = s.RematchWait
	if day.Input, err = s.Store.Runs.InputRevision(ctx); err != nil || trial != 0 {
		return day, err
	}
	slot, err := s.Store.Ledger.Slot(ctx, key)
	if err != nil {
		return day, err
	}
	now := time.Now()
	opens := s.Calendar.NextOpen(now, slot.ExpiresAt)
	closes := s.Calendar.NextClosed(opens, slot.ExpiresAt)
	day.Wait = min(day.Wait, closes.Sub(now)/rematchShare)
	return day, nil
}
