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

	checkpoint Checkpoint
}

// Loss returns what Mark has found to be lost, or nil.
func (s *Store) Loss(ctx context.Context) (*Loss, error) {
	var row struct {
		Lost []byte           `db:"lost_marker"`
		From sqldb.TimeColumn `db:"last_at"`
	}
	err := s.db.GetContext(ctx, &row,
		`SELECT lost_marker, (SELECT MAX(at) FROM marks) AS last_at FROM installation WHERE id = 1`)
	if err != nil || row.Lost == nil {
		return nil, err
	}
	loss := &Loss{From: time.Time(row.From), Slots: []scout.SlotKey{}}
	if err := json.Unmarshal(row.Lost, &loss.checkpoint); err != nil {
		return nil, err
	}
	loss.Until = loss.checkpoint.At
	for _, slot := range loss.checkpoint.Slots {
		var intact bool
		err := s.db.GetContext(ctx, &intact, `SELECT EXISTS (SELECT 1 FROM slots
			WHERE date = ? AND name = ? AND opened_at = ? AND changes = ? AND ended_at IS NOT NULL)`,
			slot.Date.String(), slot.Name, slot.OpenedAt, slot.Changes)
		if err != nil {
			return nil, err
		}
		// A slot that had not ended may have gone on sending after the checkpoint.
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
		lost := loss.checkpoint
		return sqldb.ExecAll(ctx, tx,
			ledger.CloseDatesBefore(lost.FirstDate),
			sqldb.Stmt(`INSERT INTO marks (token, state, at) VALUES (?, 0, ?) ON DUPLICATE KEY UPDATE token = token`,
				lost.Token, lost.At),
			// The backup may hold sessions that were ended after it.
			sqldb.Stmt(`UPDATE console_sessions SET ended = TRUE`),
			sqldb.Stmt(`UPDATE installation SET lost_marker = NULL WHERE id = 1`))
	})
}

// seal ends a slot for good. Each mail that could have gone out since the backup becomes unknown, so that its jobs
// count toward quotas and cooldowns. The cooldowns start today, which is the latest day on which it can have gone.
func (s *Store) seal(ctx context.Context, key scout.SlotKey, today scout.Date) error {
	for more := true; more; {
		err := s.db.InLedger(ctx, func(tx *sqldb.DB) (err error) {
			more, err = sealPage(ctx, tx, key, today)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func sealPage(ctx context.Context, tx *sqldb.DB, key scout.SlotKey, today scout.Date) (more bool, err error) {
	// The backup may not have the slot at all.
	err = sqldb.ExecIn(ctx, tx, `INSERT INTO slots (date, name, tag, state, opened_at, expires_at)
		VALUES (?, ?, '', 'finished', NOW(6), NOW(6)) ON DUPLICATE KEY UPDATE id = id`, key.Date.String(), key.Name)
	if err != nil {
		return false, err
	}
	slot, err := ledger.New(tx).Slot(ctx, key)
	if err != nil {
		return false, err
	}
	more, err = ledger.New(tx).MarkUnknown(ctx, slot, reason.Of(reason.MaybeSentBeforeRestore), today)
	if err != nil {
		return false, err
	}
	return more, ledger.UpdateSlot(ctx, tx, slot, `sealed = TRUE, state = 'finished', brake = '', reason = ?,
		changes = changes + 1, ended_at = COALESCE(ended_at, NOW(6))`, reason.Of(reason.SentBeforeRestore))
}
