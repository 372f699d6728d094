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

// The marker by which a restored MySQL is known is the argument of a schedule that never fires. Unlike a
// workflow's result it does not expire, and unlike a workflow's state it needs no worker to read or write.

const (
	markerPrefix = "scoutmail-marker-"
	markerNote   = "Never fires. It records how far MySQL has come, so that a restored backup is noticed. Do not delete it."
	// markInterval is how soon a worker notices a change that no slot made, such as an opt-out.
	markInterval = 3 * time.Second
)

// Mark checks MySQL against the marker, and moves the marker on. If MySQL was restored, all mail is then held.
func (s *Starter) Mark(ctx context.Context) error {
	installation, err := s.Store.Restore.Installation(ctx)
	if err != nil {
		return err
	}
	id := markerPrefix + installation
	handle := s.Temporal.ScheduleClient().GetHandle(ctx, id)
	outside, err := readMarker(ctx, handle)
	if err != nil {
		return fmt.Errorf("reading the schedule %s: %w", id, err)
	}
	next, err := s.Store.Restore.Mark(ctx, outside)
	if err != nil || next == nil || outside != nil && outside.Token == next.Token {
		return err
	}
	action := &client.ScheduleWorkflowAction{ID: id, Workflow: "Marker", TaskQueue: workflows.ControlQueue, Args: []any{next}}
	if outside == nil {
		_, err = s.Temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{ID: id, Action: action, Paused: true, Note: markerNote})
		if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
			return s.Mark(ctx)
		}
		return err
	}
	return handle.Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
		// Another worker may have been quicker, with a later state.
		if now, err := markerIn(&in.Description); err != nil || now.Token != outside.Token && now.At.After(next.At) {
			return nil, errors.Join(err, temporal.ErrSkipScheduleUpdate)
		}
		in.Description.Schedule.Action = action
		return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
	}})
}

func readMarker(ctx context.Context, handle client.ScheduleHandle) (*restore.Checkpoint, error) {
	described, err := handle.Describe(ctx)
	if isNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return markerIn(described)
}

func markerIn(described *client.ScheduleDescription) (*restore.Checkpoint, error) {
	if action, ok := described.Schedule.Action.(*client.ScheduleWorkflowAction); ok && len(action.Args) == 1 {
		if payload, ok := action.Args[0].(*common.Payload); ok {
			marker := new(restore.Checkpoint)
			return marker, converter.GetDefaultDataConverter().FromPayload(payload, marker)
		}
	}
	return nil, errors.New("it holds no marker")
}

// KeepMarking calls Mark whenever MySQL has changed, until ctx is done.
func (s *Starter) KeepMarking(ctx context.Context, log *slog.Logger) {
	ticker := time.NewTicker(markInterval)
	defer ticker.Stop()
	for marked := uint64(0); ; {
		state, err := s.Store.Restore.State(ctx)
		if err == nil && state != marked {
			if err = s.Mark(ctx); err == nil {
				marked = state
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
