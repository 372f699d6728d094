package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/jmoiron/sqlx"
)

// Mode says whether an import's changes are kept.
type Mode bool

// A dry run reports the same outcomes and writes nothing.
const (
	Write  Mode = false
	DryRun Mode = true
)

// reviseIn is revise, except that a dry run reads without the lock and its writes go nowhere.
func (s *Store) reviseIn(ctx context.Context, mode Mode, change func(db sqlx.ExtContext, next int64) (bool, error)) error {
	if mode == DryRun {
		_, err := change(readOnly{s.db}, stillCurrent-1)
		return err
	}
	return s.revise(ctx, func(tx *sqlx.Tx, next int64) (bool, error) { return change(tx, next) })
}

type readOnly struct{ *sqlx.DB }

func (readOnly) ExecContext(context.Context, string, ...any) (sql.Result, error) {
	return driver.RowsAffected(0), nil
}
