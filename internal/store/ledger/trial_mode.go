package ledger

import (
	"cmp"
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
	err = s.db.GetContext(ctx, &trial, `SELECT shadow FROM rollout WHERE id = 1`)
	return trial, err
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
// A change takes a revision, so that a run of one mode is never taken as current in the other.
func (s *Store) SetShadow(ctx context.Context, by audit.Staff, on bool) error {
	err := s.switchShadow(ctx, by, on)
	if err != nil && !errors.Is(err, scout.ErrUnchanged) {
		return err
	}
	// A repeated order finishes the deletion that an interrupted one began.
	return cmp.Or(s.DeleteStoppedTrials(ctx), err)
}

// DeleteStoppedTrials deletes what the trials that have been stopped left behind. A long trial has hundreds of
// megabytes of it, so it goes a few rows at a time and under no lock. Nothing but an export reads it meanwhile.
// Applications and dismissals stay, because they may be real.
func (s *Store) DeleteStoppedTrials(ctx context.Context) error {
	for _, table := range []struct {
		name, only  string
		rowsPerStep int
	}{
		{"decisions", ``, pagesPerStep},
		{"shadow_mails", ``, sqldb.ListPage},
		{"participants", ``, sqldb.ListPage},
		{"experiment_slots", ``, sqldb.PageRows},
		{"experiments", ``, sqldb.PageRows},
		{"result_totals", ``, sqldb.PageRows},
		{"outcomes", ` AND kind NOT IN ('apply', 'dismiss')`, sqldb.PageRows},
	} {
		statement := `DELETE FROM ` + table.name + `
			WHERE trial > ? AND trial <> (SELECT shadow FROM rollout WHERE id = 1)` + table.only + ` LIMIT ?`
		for deleted := true; deleted; {
			var err error
			if deleted, err = sqldb.Changes(ctx, s.db, statement, realLedger, table.rowsPerStep); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) switchShadow(ctx context.Context, by audit.Staff, on bool) error {
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		var current int64
		err := tx.GetContext(ctx, &current,
			`SELECT o.shadow FROM ledger l, rollout o WHERE l.id = 1 AND o.id = 1 FOR UPDATE OF l`)
		if err != nil {
			return false, err
		}
		if on == (current != realLedger) {
			return false, scout.ErrUnchanged
		}
		action, trial := "stop-shadow", int64(realLedger)
		if on {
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
			sqldb.Stmt(`DELETE FROM job_months WHERE source = 'trial'`),
			sqldb.Stmt(`UPDATE rollout SET shadow = ? WHERE id = 1`, trial),
		); err != nil {
			return false, err
		}
		return true, audit.Add(ctx, tx, by, action, scout.Subject{}, "")
	})
}
