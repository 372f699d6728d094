package starter

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/restore"
)

const (
	// recoverInterval is how soon a worker notices that Temporal has lost its data.
	recoverInterval = 5 * time.Second
	// copyInterval is how soon it notices a change to a schedule that no command of ours made.
	copyInterval = time.Minute
)

// KeepRecovering calls Recover, and now and then copies the schedules, until ctx is done.
func (s *Starter) KeepRecovering(ctx context.Context, log *slog.Logger) {
	for copied := (time.Time{}); ; {
		lost, err := s.Recover(ctx)
		if lost && err == nil {
			log.Warn("Temporal had lost its data; the schedules are restored, and unfinished work goes on")
		}
		if err == nil && time.Since(copied) > copyInterval {
			if err = s.CopySchedules(ctx); err == nil {
				copied = time.Now()
			}
		}
		if err != nil && ctx.Err() == nil {
			log.Warn("cannot check that Temporal has its data; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(recoverInterval):
		}
	}
}

// Recover reports whether Temporal has lost its data. If so, it puts back the schedules and starts again what
// MySQL has as unfinished. It is safe to repeat, and for several workers to run at once.
func (s *Starter) Recover(ctx context.Context) (lost bool, err error) {
	saved, err := s.Store.Restore.TemporalCopy(ctx)
	if err != nil {
		return false, err
	}
	origin, err := s.origin(ctx)
	if err == nil && origin == "" {
		// Without a new checkpoint, a later restore of MySQL would go unnoticed.
		if err = s.Checkpoint(ctx); err == nil {
			origin, err = s.origin(ctx)
		}
	}
	if err != nil || origin == "" || origin == saved.Origin && !saved.Moved {
		return false, err
	}
	if lost = saved.Origin != "" && origin != saved.Origin; lost {
		if err := s.rebuild(ctx, saved); err != nil {
			return true, err
		}
	}
	return lost, s.Store.Restore.SaveOrigin(ctx, origin)
}

// origin returns when the checkpoint's schedule was created, or "" if there is none. Any worker may create it again
// at any moment, so its mere presence would not show that Temporal has kept its data.
func (s *Starter) origin(ctx context.Context) (string, error) {
	installation, err := s.Store.Restore.Installation(ctx)
	if err != nil {
		return "", err
	}
	described, err := s.Temporal.ScheduleClient().GetHandle(ctx, markerPrefix+installation).Describe(ctx)
	switch {
	case isNotFound(err):
		return "", nil
	case err != nil:
		return "", err
	}
	return described.Info.CreatedAt.UTC().Format(time.RFC3339Nano), nil
}

// CopySchedules saves the schedules in MySQL. It leaves the copy alone while Temporal lacks what the copy is for.
func (s *Starter) CopySchedules(ctx context.Context) error {
	saved, err := s.Store.Restore.TemporalCopy(ctx)
	if err != nil {
		return err
	}
	schedules, err := s.Schedules(ctx)
	if err != nil {
		return err
	}
	// This comes after the listing, so that a loss in between is seen.
	if origin, err := s.origin(ctx); err != nil || saved.Origin != "" && origin != saved.Origin {
		return err
	}
	var copies []restore.Schedule
	for _, c := range schedules {
		copies = append(copies, restore.Schedule{ID: c.ID, At: c.At, Zone: c.Zone, Paused: c.Paused, Note: c.Note})
	}
	return s.Store.Restore.SaveSchedules(ctx, copies)
}

func (s *Starter) rebuild(ctx context.Context, saved restore.TemporalCopy) error {
	// The checkpoint that would show a restored backup is gone, and such a backup has sent mail as still pending.
	if saved.Moved {
		if err := s.Store.Restore.HoldUnverified(ctx); err != nil {
			return err
		}
	}
	if err := s.restartMatch(ctx); err != nil {
		return err
	}
	if err := s.restartSlots(ctx); err != nil {
		return err
	}
	return s.restoreSchedules(ctx, saved.Schedules)
}

func (s *Starter) restartMatch(ctx context.Context) error {
	runs, err := s.Store.Runs.RecentRuns(ctx, 1)
	if err != nil || len(runs) == 0 || runs[0].State != scout.RunRunning {
		return err
	}
	return s.StartMatch(ctx, runs[0].Date)
}

func (s *Starter) restartSlots(ctx context.Context) error {
	slots, err := s.Store.Ledger.SlotsSince(ctx, scout.DateOf(time.Now(), s.Settings.Zone))
	if err != nil {
		return err
	}
	for _, slot := range slots {
		switch {
		case slot.Ended():
		case slot.State == scout.SlotWaiting && slot.ExpiresAt.Before(time.Now()):
			// Starting it would give it a new deadline.
			err = s.Store.Ledger.AbandonSlot(ctx, slot.SlotKey, reason.Of(reason.MatchTooLate))
		default:
			err = s.wake(ctx, slot.SlotKey)
		}
		if err != nil {
			return fmt.Errorf("slot %s: %w", slot.SlotKey, err)
		}
	}
	return nil
}

// restoreSchedules creates those that are missing. One that was edited into something other than a daily time is
// left to `schedule apply`.
func (s *Starter) restoreSchedules(ctx context.Context, copies []restore.Schedule) error {
	existing, err := s.Schedules(ctx)
	if err != nil {
		return err
	}
	for _, c := range copies {
		at, err := scout.ParseTimeOfDay(c.At)
		if err != nil || slices.ContainsFunc(existing, func(other Schedule) bool { return other.ID == c.ID }) {
			continue
		}
		if err := s.createSchedule(ctx, newTrigger(c.ID, at, c.Zone), c.Paused, c.Note); err != nil {
			return fmt.Errorf("restoring the schedule %s: %w", c.ID, err)
		}
	}
	return nil
}
