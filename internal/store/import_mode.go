package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/jmoiron/sqlx"
)

// Mode says whether an import's changes are kept, and under which entry in the log of imports.
type Mode struct {
	dryRun bool
	// importID is 0 for changes that are not logged.
	importID int64
}

// ImportID returns the number of the logged import, or 0.
func (m Mode) ImportID() int64 { return m.importID }

// A dry run reports the same outcomes and writes nothing.
var (
	Write  = Mode{}
	DryRun = Mode{dryRun: true}
)

// reviseIn is revise for an import. A dry run reads without the lock, and its writes go nowhere.
func (s *Store) reviseIn(ctx context.Context, mode Mode, change func(db sqlx.ExtContext, next int64) (bool, error)) error {
	if mode == DryRun {
		_, err := change(readOnly{s.db}, stillCurrent-1)
		return err
	}
	return s.revise(ctx, func(tx *sqlx.Tx, next int64) (bool, error) {
		changed, err := change(tx, next)
		if err == nil && changed && mode.importID != 0 {
			err = logRevision(ctx, tx, mode.importID, next)
		}
		return changed, err
	})
}

type readOnly struct{ *sqlx.DB }

func (readOnly) ExecContext(context.Context, string, ...any) (sql.Result, error) {
	return driver.RowsAffected(0), nil
}
