package starter

import (
	"cmp"
	"context"
	"errors"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// tallyEvery is how often a waiting command counts the ledger.
const tallyEvery = 2 * time.Second

// slotWatch follows a slot in MySQL, and stops the wait when there is nothing more to wait for.
type slotWatch struct {
	*Starter
	key       scout.SlotKey
	id        string
	confirmed bool
	watch     Watcher
	stop      context.CancelFunc

	tally              scout.Tally
	trouble            string
	tallyAt, inspected time.Time

	outcome *scout.Slot
	failure error
}

func (w *slotWatch) look(ctx context.Context) {
	slot, err := w.Store.Ledger.Slot(ctx, w.key)
	switch {
	case errors.Is(err, sqldb.ErrNotFound):
		slot = &scout.Slot{State: scout.SlotWaiting}
	case err != nil:
		return
	case slot.Brake == scout.HeldFirst && w.confirmed:
		if w.Store.Ledger.ConfirmSlot(ctx, w.key) == nil {
			_, _ = w.signal(ctx, w.key) // without it, the dispatch notices within a minute
		}
		return
	case slot.NeedsOperator(), slot.Ended() && slot.State != scout.SlotAbandoned:
		w.outcome = slot
		w.stop()
		return
	}
	if time.Since(w.inspected) >= inspectEvery {
		w.diagnose(ctx, slot)
	}
	if w.watch != nil {
		w.watch(w.progress(ctx, slot))
	}
}

func (w *slotWatch) diagnose(ctx context.Context, slot *scout.Slot) {
	id := w.id
	if e, _ := w.runningMatch(ctx); e != nil && slot.Run == 0 {
		id = e.id
	}
	_, w.trouble = w.inspect(ctx, id)
	w.inspected = time.Now()
	// The worker's settings are the ones that count, but with none running, ours are the best guess.
	if unfit := w.Settings.Mail.CheckSender(); unfit != nil && slot.ID == 0 {
		if workers, err := w.Workers(ctx); err == nil && workers == 0 {
			err := w.Temporal.TerminateWorkflow(ctx, w.id, "", "no worker, and no sender in the settings")
			w.failure = errors.Join(unfit, err)
			w.stop()
		}
	}
}

func (w *slotWatch) progress(ctx context.Context, slot *scout.Slot) Progress {
	if slot.Run == 0 {
		progress := Progress{Stage: "planning"}
		if e, _ := w.runningMatch(ctx); e != nil {
			progress, _ = w.runProgress(ctx, e)
		}
		progress.Trouble = w.trouble
		return progress
	}
	if start := time.Now(); start.After(w.tallyAt) {
		if tally, err := w.Store.Ledger.Tally(ctx, slot); err == nil {
			// Counting a large slot must not take MySQL's time from the sending.
			w.tally, w.tallyAt = tally, time.Now().Add(max(tallyEvery, 100*time.Since(start)))
		}
	}
	return Progress{
		Stage: "sending", Done: w.tally.Planned - w.tally.Pending, Total: w.tally.Planned,
		Trouble: cmp.Or(w.trouble, slot.Reason.String()),
	}
}
