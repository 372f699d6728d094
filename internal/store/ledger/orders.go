package ledger

import (
	"context"
	"fmt"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// hasExpiredMail is a condition on a row of slots.
const hasExpiredMail = `EXISTS (SELECT 1 FROM deliveries FORCE INDEX (by_state)
	WHERE slot_id = slots.id AND state = 'expired')`

// OrderSlot carries out an operator's order, and records it in the audit log, or returns scout.ErrUnchanged.
func (s *Store) OrderSlot(ctx context.Context, by audit.Staff, order scout.SlotOrder, key scout.SlotKey) error {
	var unchanged bool
	err := s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
		if unchanged = isObeyed(slot, order); unchanged {
			return nil
		}
		if err := audit.Add(ctx, tx, by, string(order), scout.Subject{}, key.String()); err != nil {
			return err
		}
		switch order {
		case scout.Pause:
			// Not the note, which is free text: a slot's reason enters its workflow's history.
			return pauseSlot(ctx, tx, slot, reason.Of(reason.OperatorPaused))
		case scout.Resume:
			return resumeSlot(ctx, tx, slot)
		case scout.Release:
			return releaseSlot(ctx, tx, slot)
		case scout.Cancel:
			return cancelSlot(ctx, tx, slot)
		}
		return fmt.Errorf("%q is not an order", order)
	})
	if err == nil && order == scout.Cancel {
		_, err = s.settleSlot(ctx, key)
	}
	if err == nil && unchanged {
		return scout.ErrUnchanged
	}
	return err
}

// isObeyed reports whether a slot already is as an order would leave it.
func isObeyed(slot *scout.Slot, order scout.SlotOrder) bool {
	switch order {
	case scout.Pause:
		return slot.Brake == scout.Paused
	case scout.Resume:
		return slot.Brake == "" && !slot.Ended()
	case scout.Cancel:
		return slot.State == scout.SlotCancelled
	}
	return false
}

// PauseSlot stops a slot from claiming more mail. A slot that is paused already keeps its first reason.
func (s *Store) PauseSlot(ctx context.Context, key scout.SlotKey, why reason.Reason) error {
	return s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error { return pauseSlot(ctx, tx, slot, why) })
}

// CancelSlot ends a slot. Mail in flight finishes, and the rest expires.
func (s *Store) CancelSlot(ctx context.Context, key scout.SlotKey) error {
	err := s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error { return cancelSlot(ctx, tx, slot) })
	if err == nil {
		_, err = s.settleSlot(ctx, key)
	}
	return err
}

func pauseSlot(ctx context.Context, tx *sqldb.DB, slot *scout.Slot, why reason.Reason) error {
	switch {
	case slot.Brake == scout.Paused:
		return nil
	case slot.RatesAccepted && why.Code == reason.ReputationAtRisk:
		// The sender read the rates before the operator resumed the slot.
		return nil
	case slot.Brake != "", slot.Ended(), slot.State == scout.SlotCancelled:
		return wrongState(slot)
	}
	return UpdateSlot(ctx, tx, slot, `brake = ?, reason = ?`, scout.Paused, why)
}

func resumeSlot(ctx context.Context, tx *sqldb.DB, slot *scout.Slot) error {
	switch {
	case slot.Brake == scout.Paused:
		if err := forgetBounces(ctx, tx, slot); err != nil {
			return err
		}
		accepted := slot.RatesAccepted || slot.Reason.Code == reason.ReputationAtRisk
		return UpdateSlot(ctx, tx, slot, `brake = '', reason = '', rates_accepted = ?`, accepted)
	case slot.Brake != "":
		return fmt.Errorf("%w; `%s` lets it go", wrongState(slot), slot.Remedy())
	}
	return wrongState(slot)
}

func releaseSlot(ctx context.Context, tx *sqldb.DB, slot *scout.Slot) error {
	switch slot.Brake {
	case scout.Paused:
		return fmt.Errorf("%w; `%s` lets it go on", wrongState(slot), slot.Remedy())
	case "":
		return fmt.Errorf("%w, not held", wrongState(slot))
	case scout.HeldFirst:
		return UpdateSlot(ctx, tx, slot, `brake = '', reason = '', confirmed = TRUE`)
	}
	// A release covers the mail that is pending. The hold stays for any that a later redrive may bring back.
	return UpdateSlot(ctx, tx, slot, `brake = '', reason = '', hold = IF(`+hasExpiredMail+`, hold, '')`)
}

func cancelSlot(ctx context.Context, tx *sqldb.DB, slot *scout.Slot) error {
	switch {
	case slot.State == scout.SlotCancelled:
		return nil
	case slot.Ended():
		return wrongState(slot)
	}
	return UpdateSlot(ctx, tx, slot, `state = 'cancelled', cancelled = TRUE, redriven = FALSE, brake = '', reason = ''`)
}
