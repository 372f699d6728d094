package restore

import (
	"context"
	"encoding/json"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// Loss is what a restored database lacks.
type Loss struct {
	// The changes made between From and Until are lost. From is zero if it is not known.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until"`
	// Slots have sent mail, or may have, that the database does not know of.
	Slots []scout.SlotKey `json:"slots"`

	marker Checkpoint
}

// Loss returns what Mark has found to be lost, or nil.
func (s *Store) Loss(ctx context.Context) (*Loss, error) {
	var encoded []byte
	loss := &Loss{Slots: []scout.SlotKey{}}
	if err := s.db.QueryRowContext(ctx, `SELECT lost_marker, (SELECT MAX(at) FROM marks) FROM installation WHERE id = 1`).
		Scan(&encoded, (*sqldb.TimeColumn)(&loss.From)); err != nil || encoded == nil {
		return nil, err
	}
	if err := json.Unmarshal(encoded, &loss.marker); err != nil {
		return nil, err
	}
	loss.Until = loss.marker.At
	for _, slot := range loss.marker.Slots {
		// One that had not ended may have gone on after the marker was written.
		var intact bool
		if err := s.db.GetContext(ctx, &intact, `SELECT EXISTS (SELECT 1 FROM slots WHERE date = ? AND name = ? AND opened_at = ? AND changes = ?
			AND ended_at IS NOT NULL)`, slot.Date.String(), slot.Name, slot.OpenedAt, slot.Changes); err != nil {
			return nil, err
		}
		if !intact || !slot.Ended {
			loss.Slots = append(loss.Slots, slot.SlotKey)
		}
	}
	return loss, nil
}

// Reconcile ends a loss's slots for good, and then lets other mail go again.
func (s *Store) Reconcile(ctx context.Context, by audit.Staff, loss *Loss, today scout.Date) error {
	for _, key := range loss.Slots {
		if err := s.seal(ctx, key, today); err != nil {
			return err
		}
	}
	return s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		if err := audit.Add(ctx, tx, by, "reconcile", scout.Subject{}, ""); err != nil {
			return err
		}
		return sqldb.ExecAll(ctx, tx,
			ledger.CloseDatesBefore(loss.marker.FirstDate),
			sqldb.Stmt(`INSERT INTO marks (token, state, at) VALUES (?, 0, ?) ON DUPLICATE KEY UPDATE token = token`, loss.marker.Token, loss.marker.At),
			sqldb.Stmt(`UPDATE installation SET lost_marker = NULL WHERE id = 1`))
	})
}

// seal takes every mail of a slot that could have gone out since the backup for unknown, so that its jobs count toward
// cooldowns. They count from today, the latest that it can have gone.
func (s *Store) seal(ctx context.Context, key scout.SlotKey, today scout.Date) error {
	why := reason.Of(reason.MaybeSentBeforeRestore)
	for more := true; more; {
		if err := s.db.InLedger(ctx, func(tx *sqldb.DB) error {
			if err := sqldb.ExecIn(ctx, tx, `INSERT INTO slots (date, name, tag, state, opened_at, expires_at) VALUES (?, ?, '', 'finished', NOW(6), NOW(6))
				ON DUPLICATE KEY UPDATE id = id`, key.Date.String(), key.Name); err != nil {
				return err
			}
			slot, err := ledger.SlotByKey(ctx, tx, key)
			if err != nil {
				return err
			}
			if more, err = ledger.EndMails(ctx, tx, `, state = 'unknown', reason = ?, cause = ?, claim = '', mailed_on = ?
				WHERE slot_id = ? AND state IN ('pending', 'claimed') LIMIT ?`, why.String(), why, today.String(), slot.ID, sqldb.PageRows); err != nil {
				return err
			}
			return ledger.UpdateSlot(ctx, tx, slot, `sealed = TRUE, state = 'finished', brake = '', reason = ?, changes = changes + 1,
				ended_at = COALESCE(ended_at, NOW(6))`, reason.Of(reason.SentBeforeRestore))
		}); err != nil {
			return err
		}
	}
	return nil
}
