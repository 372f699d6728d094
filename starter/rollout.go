package starter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/workflows"
)

// LastRun returns the last complete run for a slot to be sent from, if it is young enough, and records the order.
func (s *Starter) LastRun(ctx context.Context, by store.Staff, key scout.SlotKey) (*scout.Run, error) {
	run, err := s.Store.LastRun(ctx, key.Date)
	if err != nil {
		return nil, err
	}
	// A run may have been made for a date long past, and a slot may be asked for ahead of its own.
	dayEnded := (run.Date + 1).Start(s.Settings.Zone)
	age := max(time.Since(run.FrozenAt), key.Date.Start(s.Settings.Zone).Sub(dayEnded))
	if limit := s.Settings.Fallback.MaxAge; age > limit {
		return nil, fmt.Errorf("the last complete run, %d of %s, is %.1f hours old for this slot, and last_run_max_age is %s",
			run.ID, run.Date, age.Hours(), limit)
	}
	return run, s.Store.Record(ctx, by, "from-last-run", fmt.Sprintf("%s, run %d", key, run.ID))
}

// ShadowTrial returns the number of the trial under way, or 0, through any outage.
func (s *Starter) ShadowTrial(ctx context.Context) (int64, error) {
	return outlast(ctx, nil, func() (int64, error) { return s.Store.ShadowTrial(ctx) })
}

// Shadow plans a slot into a trial's ledger, from a run or else from its date's match, and waits.
func (s *Starter) Shadow(ctx context.Context, trial int64, key scout.SlotKey, from scout.RunID, watch Watcher) (*scout.ShadowSlot, error) {
	return outlast(ctx, watch, func() (*scout.ShadowSlot, error) {
		if slot, err := s.Store.ShadowSlot(ctx, key); !errors.Is(err, store.ErrNotFound) {
			return slot, err
		}
		started, err := s.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: fromRun(workflows.ShadowID(trial, key), from), TaskQueue: workflows.ControlQueue, StaticSummary: "Shadow of " + key.String(),
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, workflows.Slot, workflows.SlotInput{Name: key.Name, Date: &key.Date, Run: from, Trial: trial})
		if err != nil {
			return nil, fmt.Errorf("starting the shadow slot: %w", err)
		}
		e, w := &execution{id: started.GetID(), firstRunID: started.GetRunID()}, &slotWatch{Starter: s, inspected: time.Now()}
		_, err = await[struct{}](ctx, s, e, func() {
			if time.Since(w.inspected) >= inspectEvery {
				_, w.trouble = s.inspect(ctx, e.id)
				w.inspected = time.Now()
			}
			if watch != nil {
				watch(w.progress(ctx, new(scout.Slot)))
			}
		})
		switch {
		case endedBadly(err):
			return nil, errors.New(workflows.Cause(err))
		case err != nil:
			return nil, err
		}
		return s.Store.ShadowSlot(ctx, key)
	})
}

// fromRun gives a slot that is sent from a chosen run a workflow of its own, since the usual one may be waiting for a match.
func fromRun(id string, run scout.RunID) string {
	if run == 0 {
		return id
	}
	return fmt.Sprintf("%s/from-run-%d", id, run)
}

// inOtherMode reports a run that began before shadow mode was last switched.
func (s *Starter) inOtherMode(ctx context.Context, run *scout.Run) bool {
	if run == nil {
		return false
	}
	trial, err := s.Store.ShadowTrial(ctx)
	return err != nil || run.Shadow != trial
}
