package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// Redrive makes a slot's mails in the given states pending again, all or only one candidate's, and reopens the slot
// until expires. It returns how many. None of them goes before AdmitRedrive.
func (s *Store) Redrive(ctx context.Context, by audit.Staff, key scout.SlotKey, states []scout.DeliveryState,
	candidateID string, expires time.Time) (total int, err error) {
	first, last := scout.CandidateNum(0), ^scout.CandidateNum(0)
	if candidateID != "" {
		if err := s.db.GetContext(ctx, &first, `SELECT num FROM candidates WHERE id = ?`, candidateID); err != nil {
			return 0, sqldb.NotFound(err, fmt.Sprintf("candidate %q", candidateID))
		}
		last = first
	}
	bulk := candidateID == ""
	// Pages go up by number, so a mail that fails again meanwhile is not redriven twice.
	for {
		var page []scout.CandidateNum
		err := s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
			if err := checkRedrivable(ctx, tx, slot); err != nil {
				return err
			}
			stored, err := storedStates(slot, states, bulk)
			if err != nil {
				return err
			}
			const chosen = ` FROM deliveries WHERE slot_id = ? AND state IN (?) AND candidate BETWEEN ? AND ?`
			page, err = sqldb.Select[scout.CandidateNum](ctx, tx,
				`SELECT candidate`+chosen+` ORDER BY candidate LIMIT ?`, slot.ID, stored, first, last, sqldb.PageRows)
			if err != nil || len(page) == 0 {
				return err
			}
			if total == 0 {
				// The entry commits with the first page, so it counts the pages that are still to come.
				count, err := sqldb.Select[int](ctx, tx, `SELECT COUNT(*)`+chosen, slot.ID, stored, first, last)
				if err != nil {
					return err
				}
				who, object := scout.Subject{CandidateID: candidateID}, fmt.Sprintf("%s %v %d", key, states, count[0])
				if err := audit.Add(ctx, tx, by, "redrive", who, object); err != nil {
					return err
				}
			}
			if err := reopenMails(ctx, tx, slot, page); err != nil {
				return err
			}
			return reopenSlot(ctx, tx, slot, expires, bulk && slices.Contains(states, scout.Cancelled))
		})
		if err != nil || len(page) == 0 {
			return total, err
		}
		total, first = total+len(page), page[len(page)-1]+1
	}
}

func checkRedrivable(ctx context.Context, tx *sqldb.DB, slot *scout.Slot) error {
	if slot.Run == 0 || slot.State == scout.SlotCancelled && !slot.Ended() {
		return wrongState(slot)
	}
	if err := refuseInShadow(ctx, tx); err != nil {
		return err
	}
	return checkSendable(ctx, tx, slot.SlotKey)
}

// storedStates returns the ledger's states for those of a redrive.
// A bulk redrive takes cancelled mail only by that name.
func storedStates(slot *scout.Slot, states []scout.DeliveryState, bulk bool) ([]scout.DeliveryState, error) {
	switch named := slices.Contains(states, scout.Cancelled); {
	case named && slot.Cancelled:
		return append(slices.Clone(states), scout.Expired), nil
	case bulk && slot.Cancelled && slices.Contains(states, scout.Expired):
		return nil, fmt.Errorf("%w: slot %s was cancelled, so its expired mail is redriven only with --candidate, "+
			"or with --state cancelled", ErrSlotState, slot.SlotKey)
	}
	return states, nil
}

func reopenMails(ctx context.Context, tx *sqldb.DB, slot *scout.Slot, candidates []scout.CandidateNum) error {
	mails, err := New(tx).LockMails(ctx, slot, candidates)
	if err != nil {
		return err
	}
	for _, mail := range mails {
		mail.Doubted, mail.Changed = mail.Counted(), true
		mail.State, mail.Reason, mail.Claim = scout.Pending, reason.Reason{}, ""
		mail.NextAttempt, mail.Bounce = sqldb.TimeColumn{}, ""
	}
	return New(tx).SaveMails(ctx, slot, mails)
}

// reopenSlot brings back a hold that was never released. It also drops an earlier --yes, which may have been given
// for a relay that reaches nobody. With uncancel, the slot is no longer cancelled once all of its mail is back.
func reopenSlot(ctx context.Context, tx *sqldb.DB, slot *scout.Slot, expires time.Time, uncancel bool) error {
	switch {
	case slot.Hold.Given():
		slot.Brake, slot.Reason = scout.Held, slot.Hold
	case slot.Brake == "":
		slot.Reason = reason.Reason{}
	}
	return UpdateSlot(ctx, tx, slot, `state = 'sending', brake = ?, reason = ?, redriven = TRUE, ended_at = NULL,
		confirmed = confirmed AND ?, cancelled = cancelled AND (? OR `+hasExpiredMail+`),
		expires_at = GREATEST(expires_at, ?)`,
		slot.Brake, slot.Reason, !slot.Ended(), !uncancel, expires)
}

// AdmitRedrive records that a redriven slot's sources have been checked. If hold is given, it holds the slot.
func (s *Store) AdmitRedrive(ctx context.Context, key scout.SlotKey, hold reason.Reason) error {
	return s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
		switch {
		case !slot.Redriven || !hold.Given() || slot.State != scout.SlotSending:
		case slot.Brake == scout.Held:
			slot.Reason = reason.Join(slot.Reason, hold)
		default:
			slot.Brake, slot.Reason = scout.Held, hold
		}
		return UpdateSlot(ctx, tx, slot, `redriven = FALSE, brake = ?, reason = ?`,
			slot.Brake, slot.Reason)
	})
}
