package starter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
	"scoutmail/workflows"
)

// SlotToJoin returns the unfinished slot of a name, or else today's.
func (s *Starter) SlotToJoin(ctx context.Context, name string) (scout.SlotKey, error) {
	slot, err := s.Store.Ledger.UnfinishedSlot(ctx, name)
	switch {
	case errors.Is(err, sqldb.ErrNotFound):
		return scout.SlotKey{Date: scout.DateOf(time.Now(), s.Settings.Zone), Name: name}, nil
	case err != nil:
		return scout.SlotKey{}, err
	}
	return slot.SlotKey, nil
}

// Mail starts or joins a slot, and waits until it has ended or needs an operator. It returns the slot as it then is.
// confirmed lets it be the first ever to reach real people. from, unless it is 0, is the run to plan it from.
func (s *Starter) Mail(
	ctx context.Context, key scout.SlotKey, from scout.RunID, confirmed bool, watch Watcher,
) (*scout.Slot, error) {
	return retryOutages(ctx, watch, func() (*scout.Slot, error) { return s.mail(ctx, key, from, confirmed, watch) })
}

// Tally counts a slot's mail, through any outage.
func (s *Starter) Tally(ctx context.Context, slot *scout.Slot) (scout.Tally, error) {
	return retryOutages(ctx, nil, func() (scout.Tally, error) { return s.Store.Ledger.Tally(ctx, slot) })
}

func (s *Starter) mail(
	ctx context.Context, key scout.SlotKey, from scout.RunID, confirmed bool, watch Watcher,
) (*scout.Slot, error) {
	slot, err := s.Store.Ledger.Slot(ctx, key)
	switch {
	case errors.Is(err, sqldb.ErrNotFound):
	case err != nil:
		return nil, err
	case slot.Ended() && slot.State != scout.SlotAbandoned:
		return slot, nil
	case confirmed:
		if err := s.Store.Ledger.ConfirmSlot(ctx, key); err != nil {
			return nil, err
		}
	}
	// The workflow that this joins may be just ending, as after a redrive, so only the ledger says when to stop.
	for {
		if slot, err = s.joinSlot(ctx, key, from, confirmed, watch); err != nil || slot.Ended() || slot.Brake != "" {
			return slot, err
		}
	}
}

// wake has a slot's workflow look at the ledger now, and starts one if none is running.
func (s *Starter) wake(ctx context.Context, key scout.SlotKey) error {
	if woken, err := s.signal(ctx, key); woken || err != nil {
		return err
	}
	slot, err := s.Store.Ledger.Slot(ctx, key)
	if err == nil && !slot.Ended() {
		_, err = s.startSlot(ctx, key, 0, false)
	}
	return err
}

func (s *Starter) signal(ctx context.Context, key scout.SlotKey) (woken bool, err error) {
	err = s.Temporal.SignalWorkflow(ctx, workflows.DispatchID(key), "", workflows.WakeSignal, nil)
	if isNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (s *Starter) startSlot(
	ctx context.Context, key scout.SlotKey, from scout.RunID, confirmed bool,
) (*execution, error) {
	options := joining(fromRun(workflows.SlotID(key), from), "Mail of "+key.String())
	in := workflows.SlotInput{Name: key.Name, Date: &key.Date, Confirmed: confirmed, Run: from}
	started, err := s.Temporal.ExecuteWorkflow(ctx, options, workflows.Slot, in)
	if err != nil {
		return nil, fmt.Errorf("starting the slot: %w", err)
	}
	return &execution{id: started.GetID(), firstRunID: started.GetRunID()}, nil
}

func (s *Starter) joinSlot(
	ctx context.Context, key scout.SlotKey, from scout.RunID, confirmed bool, watch Watcher,
) (*scout.Slot, error) {
	if _, err := s.signal(ctx, key); err != nil {
		return nil, err
	}
	e, err := s.startSlot(ctx, key, from, confirmed)
	if err != nil {
		return nil, err
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	w := &slotWatch{
		Starter: s, key: key, id: e.id, confirmed: confirmed, watch: watch, inspected: time.Now(), stop: stop,
	}
	_, err = await[struct{}](waiting, s, e, func() { w.look(waiting) })
	switch {
	case w.outcome != nil || w.failure != nil:
		return w.outcome, w.failure
	case isNotFound(err):
		// Temporal has lost the workflow. The ledger says whether another is needed.
	case err != nil:
		return nil, plainCause(err)
	}
	return retryOutages(ctx, watch, func() (*scout.Slot, error) { return s.Store.Ledger.Slot(ctx, key) })
}

// LastRun returns the last complete run for a slot to be sent from, if it is young enough, and records the order.
func (s *Starter) LastRun(ctx context.Context, by audit.Staff, key scout.SlotKey) (*scout.Run, error) {
	run, err := s.Store.Runs.LastRun(ctx, key.Date)
	if err != nil {
		return nil, err
	}
	// A run may have been made for a date long past, and a slot may be asked for ahead of its own.
	dayEnded := (run.Date + 1).Start(s.Settings.Zone)
	age := max(time.Since(run.FrozenAt), key.Date.Start(s.Settings.Zone).Sub(dayEnded))
	if limit := s.Settings.Allocation.LastRunMaxAge; age > limit {
		return nil, fmt.Errorf(
			"the last complete run, %d of %s, is %.1f hours old for this slot, and last_run_max_age is %s",
			run.ID, run.Date, age.Hours(), limit)
	}
	return run, s.Store.Audit.Record(ctx, by, "from-last-run", fmt.Sprintf("%s, run %d", key, run.ID))
}

// fromRun gives a slot that is sent from a chosen run a workflow of its own, since the usual one may be
// waiting for a match.
func fromRun(id string, run scout.RunID) string {
	if run == 0 {
		return id
	}
	return fmt.Sprintf("%s/from-run-%d", id, run)
}
