package starter

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/sdk/temporal"

	"scoutmail/internal/store/restore"
)

// A checkpoint says how far MySQL has come, so that a restored backup is noticed. It is kept in a marker.

const (
	checkpointNote = "Never fires. It records how far MySQL has come, so that a restored backup is noticed. " +
		"Do not delete it."
	// checkpointInterval is how soon a worker notices a change that no slot made, such as an opt-out.
	checkpointInterval = 3 * time.Second
)

// Checkpoint checks MySQL against the last checkpoint, and saves a new one. If MySQL was restored, all mail is held.
func (s *Starter) Checkpoint(ctx context.Context) error {
	installation, err := s.Store.Restore.Installation(ctx)
	if err != nil {
		return err
	}
	marker := marker[restore.Checkpoint]{s.Temporal, markerPrefix + installation, checkpointNote}
	saved, err := marker.read(ctx)
	if err != nil {
		return err
	}
	next, err := s.Store.Restore.Mark(ctx, saved)
	if err != nil || next == nil || saved != nil && saved.Token == next.Token {
		return err
	}
	if saved == nil {
		if err = marker.create(ctx, next); errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
			return s.Checkpoint(ctx)
		}
		return err
	}
	return marker.replace(ctx, next, func(now *restore.Checkpoint) bool {
		// Another worker may have been quicker, with a later state.
		return now.Token == saved.Token || !now.At.After(next.At)
	})
}

// KeepCheckpointing calls Checkpoint whenever MySQL has changed, until ctx is done.
func (s *Starter) KeepCheckpointing(ctx context.Context, log *slog.Logger) {
	ticker := time.NewTicker(checkpointInterval)
	defer ticker.Stop()
	for checked := uint64(0); ; {
		state, err := s.Store.Restore.State(ctx)
		if err == nil && state != checked {
			if err = s.Checkpoint(ctx); err == nil {
				checked = state
			}
		}
		if err != nil && ctx.Err() == nil {
			log.Warn("cannot record how far MySQL has come; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
