package ledger

import (
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

var (
	// ErrShadow refuses real mail during a shadow trial.
	ErrShadow = fmt.Errorf("%w: shadow mode is on, so no mail is sent; `scoutmail shadow stop` ends it", ErrSlotState)
	// ErrTrialEnded reports work for a shadow trial that has been stopped.
	ErrTrialEnded = errors.New("the shadow trial has been stopped")
)

// ShadowTrial returns the number of the trial under way, or 0.
func (s *Store) ShadowTrial(ctx context.Context) (trial int64, err error) {
	return trial, s.db.GetContext(ctx, &trial, `SELECT shadow FROM rollout WHERE id = 1`)
}

// refuseInShadow guards the only two ways to make a real slot sendable: opening and redriving.
// The caller holds the ledger's lock.
func refuseInShadow(ctx context.Context, tx *sqldb.DB) error {
	trial, err := New(tx).ShadowTrial(ctx)
	if err == nil && trial != 0 {
		return ErrShadow
	}
	return err
}

// SetShadow starts a trial with an empty ledger, or stops one and discards its ledger.
// A change takes a revision, so no run of one mode passes for current in the other.
func (s *Store) SetShadow(ctx context.Context, by audit.Staff, on bool) error {
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		var trial int64
		err := tx.GetContext(ctx, &trial,
			`SELECT o.shadow FROM ledger l, rollout o WHERE l.id = 1 AND o.id = 1 FOR UPDATE OF l`)
		if err != nil || on == (trial != 0) {
			return false, err
		}
		action := "stop-shadow"
		if trial = 0; on {
			action, trial = "start-shadow", next
			open, err := QuerySlots(ctx, tx, `WHERE ended_at IS NULL AND expires_at > NOW(6) LIMIT 1`)
			if err != nil {
				return false, err
			}
			if len(open) > 0 {
				return false, fmt.Errorf("%w; let it finish, or cancel it", wrongState(open[0]))
			}
		}
		if err := sqldb.ExecAll(ctx, tx,
			sqldb.Stmt(`DELETE FROM shadow_slots`),
			sqldb.Stmt(`DELETE FROM decisions WHERE trial > 0`),
			sqldb.Stmt(`UPDATE rollout SET shadow = ? WHERE id = 1`, trial),
		); err != nil {
			return false, err
		}
		return true, audit.Add(ctx, tx, by, action, scout.Subject{}, "")
	})
}
