package sqldb

import (
	"context"
	"errors"
	"math"

	"github.com/go-sql-driver/mysql"
	"golang.org/x/sync/errgroup"
)

// MySQL's error numbers.
const (
	ErrDuplicateKey = 1062
	ErrNoSuchTable  = 1146
	errDeadlock     = 1213
)

// StillCurrent is the until_revision of a row that nothing has replaced.
const StillCurrent int64 = math.MaxInt64

// IsMySQLError reports whether the server answered with the error of this number.
func IsMySQLError(err error, number uint16) bool {
	var mysqlErr *mysql.MySQLError
	return errors.As(err, &mysqlErr) && mysqlErr.Number == number
}

// InTx runs work in a transaction, again if MySQL picks it as a deadlock's victim. An error from the
// commit leaves the outcome unknown, so callers must be safe to repeat. Within a transaction, it joins that one.
func (db *DB) InTx(ctx context.Context, work func(*DB) error) (err error) {
	if db.pool == nil {
		return work(db)
	}
	for range 5 {
		if err = db.tryTx(ctx, work); !IsMySQLError(err, errDeadlock) {
			break
		}
	}
	db.reconnectIfReadOnly(err)
	return err
}

// rewriters is how many transactions InTxEach runs at once, so that one computes while another commits.
const rewriters = 4

// InTxEach runs work for each item, in a transaction of its own and in no order. It needs a pool.
func InTxEach[T any](ctx context.Context, db *DB, items []T, work func(*DB, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(rewriters)
	for _, item := range items {
		group.Go(func() error { return db.InTx(ctx, func(tx *DB) error { return work(tx, item) }) })
	}
	return group.Wait()
}

func (db *DB) tryTx(ctx context.Context, work func(*DB) error) error {
	tx, err := db.pool.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(&DB{conn: tx, Secrets: db.Secrets}); err != nil {
		return err
	}
	return tx.Commit()
}

// Revise runs a change to matching's input under the revision lock, which orders all such changes.
// change stamps its rows with next and reports whether it wrote any; if not, the revision stays. Either way it counts
// as a turn, by which senders know that what they read ahead is out of date. So write every refusal under this lock.
func (db *DB) Revise(ctx context.Context, change func(tx *DB, next int64) (bool, error)) error {
	return db.revise(ctx, `FOR UPDATE`, change)
}

// ReviseIfFree is Revise, but fails at once if another transaction has the lock.
func (db *DB) ReviseIfFree(ctx context.Context, change func(tx *DB, next int64) (bool, error)) error {
	return db.revise(ctx, `FOR UPDATE NOWAIT`, change)
}

func (db *DB) revise(ctx context.Context, lock string, change func(tx *DB, next int64) (bool, error)) error {
	return db.InTx(ctx, func(tx *DB) error {
		var current int64
		if err := tx.GetContext(ctx, &current, `SELECT current FROM revisions WHERE id = 1 `+lock); err != nil {
			return err
		}
		changed, err := change(tx, current+1)
		if err != nil {
			return err
		}
		return ExecIn(ctx, tx, `UPDATE revisions SET current = current + ?, turns = turns + 1 WHERE id = 1`, changed)
	})
}

// Revision returns the revision that a run frozen now would pin.
func (db *DB) Revision(ctx context.Context) (current int64, err error) {
	err = db.GetContext(ctx, &current, `SELECT current FROM revisions WHERE id = 1`)
	return current, err
}

// InLedger runs work under the lock that orders every change to slots and their mails.
func (db *DB) InLedger(ctx context.Context, work func(*DB) error) error {
	return db.InTx(ctx, func(tx *DB) error {
		var id int
		if err := tx.GetContext(ctx, &id, `SELECT id FROM ledger WHERE id = 1 FOR UPDATE`); err != nil {
			return err
		}
		return work(tx)
	})
}

// ShareLedger takes that lock for a transaction that only adds rows of its own. Several of those may run at once.
func (db *DB) ShareLedger(ctx context.Context) error {
	var id int
	return db.GetContext(ctx, &id, `SELECT id FROM ledger WHERE id = 1 FOR SHARE`)
}
