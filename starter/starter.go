// Package starter starts, joins and cancels workflows.
package starter

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"scoutmail/internal/config"
	"scoutmail/internal/store"
	"scoutmail/workflows"
)

const pollInterval = 250 * time.Millisecond

// Starter is how commands and the console reach the workflows.
type Starter struct {
	Temporal client.Client
	Store    *store.Store
	Settings *config.Settings
}

// Progress is how far something that is being waited for has come.
type Progress struct {
	// Stage says what is happening, such as "matching".
	Stage string
	// Total is 0 where there is nothing to count.
	Done, Total int
	// Trouble says why nothing moves, if that is known.
	Trouble string
}

// Watcher is told of progress several times a second. A nil Watcher is not.
type Watcher func(Progress)

// execution is a chain of workflow runs, linked by continue-as-new.
type execution struct {
	id, firstRunID string
	// kind is the workflow's type.
	kind string
	// These are known only of an execution that was looked up. endedAt is zero while it is running.
	startedAt, endedAt time.Time
}

// The types of the workflows whose progress is reported.
const matchKind, indexKind, forgetKind, pruneKind = "Match", "Index", "Forget", "Prune"

// latest returns the last execution that had an id, or nil.
func (s *Starter) latest(ctx context.Context, id string) (*execution, error) {
	described, err := s.Temporal.DescribeWorkflow(ctx, id, "")
	if isNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	info := described.RawResponse.GetWorkflowExecutionInfo()
	e := &execution{
		id: id, firstRunID: info.GetFirstRunId(), kind: info.GetType().GetName(),
		startedAt: info.GetStartTime().AsTime(),
	}
	if info.GetCloseTime() != nil && info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW {
		e.endedAt = info.GetCloseTime().AsTime()
	}
	return e, nil
}

// firstRunning returns the execution of the first id that has a running one, or nil.
func (s *Starter) firstRunning(ctx context.Context, ids ...string) (*execution, error) {
	for _, id := range ids {
		if e, err := s.latest(ctx, id); err != nil || e != nil && e.endedAt.IsZero() {
			return e, err
		}
	}
	return nil, nil
}

// exclusive returns the options of a workflow that fails to start if one is running under its id.
func exclusive(id, summary string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID: id, TaskQueue: workflows.ControlQueue, StaticSummary: summary,
		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}
}

// joining returns the options of a workflow that is joined if one is running under its id.
func joining(id, summary string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID: id, TaskQueue: workflows.ControlQueue, StaticSummary: summary,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}
}

// endedBadly reports whether err is how a workflow ended, as opposed to trouble in asking.
func endedBadly(err error) bool {
	_, ended := errors.AsType[*temporal.WorkflowExecutionError](err)
	return ended
}

// plainCause strips a workflow's failure to its cause, and leaves any other error alone.
func plainCause(err error) error {
	if endedBadly(err) {
		return errors.New(workflows.Cause(err))
	}
	return err
}

// await waits for an execution's result, through any outage of Temporal, and calls tick meanwhile.
func await[R any](ctx context.Context, s *Starter, e *execution, tick func()) (R, error) {
	var result R
	ended := make(chan error, 1)
	go func() {
		for {
			err := s.Temporal.GetWorkflow(ctx, e.id, e.firstRunID).Get(ctx, &result)
			if err == nil || isNotFound(err) || endedBadly(err) {
				ended <- err
				return
			}
			select {
			case <-ctx.Done():
				ended <- ctx.Err()
				return
			case <-time.After(time.Second):
			}
		}
	}()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-ended:
			return result, err
		case <-ticker.C:
			tick()
		}
	}
}

func isNotFound(err error) bool {
	_, absent := errors.AsType[*serviceerror.NotFound](err)
	return absent
}
