package ledger

import (
	"context"
	"database/sql"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Survey is the state of a slot and of its mails.
type Survey struct {
	Slot  *scout.Slot
	Tally scout.Tally
	// NextDue is how long until a waiting mail may be tried: 0 for now. It is missing if none waits.
	NextDue scout.Opt[time.Duration]
}

// SurveySlot does a slot's bookkeeping. Claims of senders that are not in live become unknown, mail past
// its time expires, and a slot with nothing pending ends.
func (s *Store) SurveySlot(ctx context.Context, key scout.SlotKey, live []string) (survey Survey, err error) {
	err = s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
		// The claim stays, so that a sender that was only frozen can still record the truth.
		lost := reason.Of(reason.WorkerLost)
		_, err := EndMails(ctx, tx, `, state = 'unknown', reason = ?, cause = ?
			WHERE slot_id = ? AND state = 'claimed' AND claim NOT IN (?)`,
			lost.String(), lost, slot.ID, append([]string{""}, live...))
		return err
	})
	if err != nil {
		return survey, err
	}
	// Senders add up the counts themselves, in fewer and larger steps, unless they are waiting for the relay.
	var age time.Duration
	if len(live) > 0 {
		age = MaxDeferral
	}
	if err := s.AddDeferredCounts(ctx, age); err != nil {
		return survey, err
	}
	if survey.Slot, err = s.settleSlot(ctx, key); err != nil {
		return survey, err
	}
	if survey.Tally, err = s.Tally(ctx, survey.Slot); err != nil {
		return survey, err
	}
	var micros sql.Null[int64]
	const pending = ` FROM deliveries FORCE INDEX (by_state) WHERE slot_id = ? AND state = 'pending' `
	err = s.db.GetContext(ctx, &micros, `SELECT IF(EXISTS (SELECT 1`+pending+`AND next_attempt_at IS NULL), 0,
		(SELECT TIMESTAMPDIFF(MICROSECOND, NOW(6), MIN(next_attempt_at))`+pending+`))`,
		survey.Slot.ID, survey.Slot.ID)
	if micros.Valid {
		survey.NextDue = scout.Some(time.Duration(max(micros.V, 0)) * time.Microsecond)
	}
	return survey, err
}

// settleSlot expires what can no longer be sent, and ends the slot if nothing is left.
func (s *Store) settleSlot(ctx context.Context, key scout.SlotKey) (*scout.Slot, error) {
	for more := true; more; {
		if err := s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) (err error) {
			more, err = settlePage(ctx, tx, slot)
			return err
		}); err != nil {
			return nil, err
		}
	}
	return s.Slot(ctx, key)
}

func settlePage(ctx context.Context, tx *sqldb.DB, slot *scout.Slot) (more bool, err error) {
	if slot.Ended() || slot.State == scout.SlotWaiting {
		return false, nil
	}
	var now struct {
		Late bool `db:"late"`
		Open bool `db:"open"`
	}
	err = tx.GetContext(ctx, &now, `SELECT ? <= NOW(6) AS late, EXISTS (SELECT 1 FROM deliveries FORCE INDEX (by_state)
		WHERE slot_id = ? AND state IN ('pending', 'claimed')) AS open`, slot.ExpiresAt, slot.ID)
	if err != nil {
		return false, err
	}
	over := now.Late || slot.State == scout.SlotCancelled
	switch {
	case !now.Open && (over || slot.Brake != scout.Held), slot.Run == 0:
		return false, UpdateSlot(ctx, tx, slot, `state = IF(cancelled, 'cancelled', 'finished'),
			reason = IF(?, reason, ''), brake = '', redriven = FALSE, ended_at = NOW(6)`, now.Late)
	case !over:
		return false, nil
	}
	// A mail keeps the reason that it had, such as a deferral, as the cause within the new one.
	why := whyOver(slot)
	return EndMails(ctx, tx, `, state = 'expired', reason = LEFT(CONCAT_WS('; ', ?, NULLIF(reason, '')), ?),
		cause = IF(cause = '', ?, JSON_SET(?, '$.cause', CAST(cause AS JSON)))
		WHERE slot_id = ? AND state = 'pending' LIMIT ?`,
		why.String(), maxMailReason, why, why, slot.ID, sqldb.PageRows)
}

func whyOver(slot *scout.Slot) reason.Reason {
	switch {
	case slot.State == scout.SlotCancelled:
		return reason.Of(reason.SlotCancelled)
	case slot.Brake == scout.Paused:
		return reason.Of(reason.RanOutPaused)
	case slot.Brake != "":
		return reason.Of(reason.RanOutHeld)
	}
	return reason.Of(reason.RanOut)
}
