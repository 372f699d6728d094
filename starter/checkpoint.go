package starter

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"scoutmail/internal/store/restore"
	"scoutmail/workflows"
)

// A checkpoint says how far MySQL has come, so that a restored backup is noticed. It is kept as the argument of a
// schedule that never fires. Unlike a workflow's result that does not expire, and unlike a workflow's state it needs
// no worker to read or write.

const (
	// checkpointPrefix starts the schedule's id. Installations have it already, so it never changes.
	checkpointPrefix = "scoutmail-marker-"
	checkpointNote   = "Never fires. It records how far MySQL has come, so that a restored backup is noticed. " +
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
	id := checkpointPrefix + installation
	handle := s.Temporal.ScheduleClient().GetHandle(ctx, id)
	saved, err := readCheckpoint(ctx, handle)
	if err != nil {
		return fmt.Errorf("reading the schedule %s: %w", id, err)
	}
	next, err := s.Store.Restore.Mark(ctx, saved)
	if err != nil || next == nil || saved != nil && saved.Token == next.Token {
		return err
	}
	action := &client.ScheduleWorkflowAction{
		ID: id, Workflow: "Checkpoint", TaskQueue: workflows.ControlQueue, Args: []any{next},
	}
	if saved == nil {
		options := client.ScheduleOptions{ID: id, Action: action, Paused: true, Note: checkpointNote}
		_, err = s.Temporal.ScheduleClient().Create(ctx, options)
		if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
			return s.Checkpoint(ctx)
		}
		return err
	}
	replace := func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
		// Another worker may have been quicker, with a later state.
		now, err := checkpointIn(&in.Description)
		if err != nil || now.Token != saved.Token && now.At.After(next.At) {
			return nil, errors.Join(err, temporal.ErrSkipScheduleUpdate)
		}
		in.Description.Schedule.Action = action
		return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
	}
	return handle.Update(ctx, client.ScheduleUpdateOptions{DoUpdate: replace})
}

func readCheckpoint(ctx context.Context, handle client.ScheduleHandle) (*restore.Checkpoint, error) {
	described, err := handle.Describe(ctx)
	if isNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return checkpointIn(described)
}

func checkpointIn(described *client.ScheduleDescription) (*restore.Checkpoint, error) {
	if action, ok := described.Schedule.Action.(*client.ScheduleWorkflowAction); ok && len(action.Args) == 1 {
		if payload, ok := action.Args[0].(*common.Payload); ok {
			checkpoint := new(restore.Checkpoint)
			return checkpoint, converter.GetDefaultDataConverter().FromPayload(payload, checkpoint)
		}
	}
	return nil, errors.New("it holds no checkpoint")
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
