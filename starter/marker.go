package starter

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"scoutmail/workflows"
)

// markerPrefix starts the id of every marker. Installations have it already, so it never changes.
const markerPrefix = "scoutmail-marker-"

// marker keeps a value in Temporal, as the argument of a schedule that never fires. Unlike a workflow's result that
// does not expire, and unlike a workflow's state it needs no worker to read or write.
type marker[V any] struct {
	temporal client.Client
	id, note string
}

// read returns nil if there is no such marker.
func (m marker[V]) read(ctx context.Context) (value *V, err error) {
	described, err := m.temporal.ScheduleClient().GetHandle(ctx, m.id).Describe(ctx)
	if isNotFound(err) {
		return nil, nil
	}
	if err == nil {
		value, err = m.valueIn(described)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the schedule %s: %w", m.id, err)
	}
	return value, nil
}

// create returns temporal.ErrScheduleAlreadyRunning if the marker exists.
func (m marker[V]) create(ctx context.Context, value *V) error {
	options := client.ScheduleOptions{ID: m.id, Action: m.action(value), Paused: true, Note: m.note}
	_, err := m.temporal.ScheduleClient().Create(ctx, options)
	return err
}

// replace stores a value, if the one that is there now passes a last check.
func (m marker[V]) replace(ctx context.Context, value *V, mayReplace func(now *V) bool) error {
	update := func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
		now, err := m.valueIn(&in.Description)
		if err != nil {
			return nil, err
		}
		if !mayReplace(now) {
			return nil, temporal.ErrSkipScheduleUpdate
		}
		in.Description.Schedule.Action = m.action(value)
		return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
	}
	return m.temporal.ScheduleClient().GetHandle(ctx, m.id).Update(ctx, client.ScheduleUpdateOptions{DoUpdate: update})
}

func (m marker[V]) action(value *V) *client.ScheduleWorkflowAction {
	return &client.ScheduleWorkflowAction{
		ID: m.id, Workflow: "Checkpoint", TaskQueue: workflows.ControlQueue, Args: []any{value},
	}
}

func (marker[V]) valueIn(described *client.ScheduleDescription) (*V, error) {
	if action, ok := described.Schedule.Action.(*client.ScheduleWorkflowAction); ok && len(action.Args) == 1 {
		if payload, ok := action.Args[0].(*common.Payload); ok {
			value := new(V)
			return value, converter.GetDefaultDataConverter().FromPayload(payload, value)
		}
	}
	return nil, errors.New("it holds no value")
}
