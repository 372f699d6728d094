package starter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
	"scoutmail/workflows"
)

// ShadowTrial returns the number of the trial under way, or 0, through any outage.
func (s *Starter) ShadowTrial(ctx context.Context) (int64, error) {
	return retryOutages(ctx, nil, func() (int64, error) { return s.Store.Ledger.ShadowTrial(ctx) })
}

// Shadow plans a slot into a trial's ledger, from a run or else from its date's match, and waits.
func (s *Starter) Shadow(
	ctx context.Context, trial int64, key scout.SlotKey, from scout.RunID, watch Watcher,
) (*scout.ShadowSlot, error) {
	return retryOutages(ctx, watch, func() (*scout.ShadowSlot, error) {
		if slot, err := s.Store.Ledger.ShadowSlot(ctx, key); !errors.Is(err, sqldb.ErrNotFound) {
			return slot, err
		}
		options := joining(fromRun(workflows.ShadowID(trial, key), from), "Shadow of "+key.String())
		in := workflows.SlotInput{Name: key.Name, Date: &key.Date, Run: from, Trial: trial}
		started, err := s.Temporal.ExecuteWorkflow(ctx, options, workflows.Slot, in)
		if err != nil {
			return nil, fmt.Errorf("starting the shadow slot: %w", err)
		}
		e := &execution{id: started.GetID(), firstRunID: started.GetRunID()}
		w := &slotWatch{Starter: s, inspected: time.Now()}
		_, err = await[struct{}](ctx, s, e, func() {
			if time.Since(w.inspected) >= inspectEvery {
				_, w.trouble = s.inspect(ctx, e.id)
				w.inspected = time.Now()
			}
			if watch != nil {
				watch(w.progress(ctx, new(scout.Slot)))
			}
		})
		if err != nil {
			return nil, plainCause(err)
		}
		return s.Store.Ledger.ShadowSlot(ctx, key)
	})
}
