package store

import (
	"context"
	"errors"
	"math"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
)

// MySQL's error numbers.
const (
	errDuplicateKey = 1062
	errNoSuchTable  = 1146
	errDeadlock     = 1213
)

// stillCurrent is the until_revision of a row that nothing has replaced.
const stillCurrent int64 = math.MaxInt64

func isMySQLError(err error, number uint16) bool {
	var mysqlErr *mysql.MySQLError
	return errors.As(err, &mysqlErr) && mysqlErr.Number == number
}

// inTx runs work in a transaction, again if MySQL picks it as a deadlock's victim. An error from the
// commit leaves the outcome unknown, so callers must be safe to repeat.
func (s *Store) inTx(ctx context.Context, work func(*sqlx.Tx) error) (err error) {
	for range 5 {
		if err = s.tryTx(ctx, work); !isMySQLError(err, errDeadlock) {
			break
		}
	}
	return err
}

func (s *Store) tryTx(ctx context.Context, work func(*sqlx.Tx) error) error {
	tx, err := s.db.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// revise runs a change to matching's input under the revision lock, which orders all such changes.
// change stamps its rows with next and reports whether it wrote any; if not, the revision stays.
func (s *Store) revise(ctx context.Context, change func(tx *sqlx.Tx, next int64) (bool, error)) error {
	return s.inTx(ctx, func(tx *sqlx.Tx) error {
		var current int64
		if err := tx.GetContext(ctx, &current, `SELECT current FROM revisions WHERE id = 1 FOR UPDATE`); err != nil {
			return err
		}
		changed, err := change(tx, current+1)
		if err != nil || !changed {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE revisions SET current = ? WHERE id = 1`, current+1)
		return err
	})
}

// Revision returns the revision that a run frozen now would pin.
func (s *Store) Revision(ctx context.Context) (current int64, err error) {
	err = s.db.GetContext(ctx, &current, `SELECT current FROM revisions WHERE id = 1`)
	return current, err
}
