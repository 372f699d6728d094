package ledger

import (
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// ErrSlotPruned reports a slot that must not send, because what it has sent is no longer known.
var ErrSlotPruned = errors.New("its ledger may be gone, so it could mail people twice")

// CloseDatesBefore returns the statement after which no slot of an earlier date may start or be redriven.
func CloseDatesBefore(first scout.Date) sqldb.Statement {
	const update = `UPDATE installation SET first_date = GREATEST(first_date, CAST(? AS DATE)) WHERE id = 1`
	return sqldb.Stmt(update, first.String())
}

// FirstDate returns the earliest date that is not closed.
func FirstDate(ctx context.Context, db *sqldb.DB) (scout.Date, error) {
	var first sqldb.DateColumn
	err := db.GetContext(ctx, &first, `SELECT first_date FROM installation WHERE id = 1`)
	return scout.Date(first), err
}

// checkSendable refuses a slot whose record of mail is pruned, or was lost in a restore.
func checkSendable(ctx context.Context, db *sqldb.DB, key scout.SlotKey) error {
	first, err := FirstDate(ctx, db)
	if err != nil {
		return err
	}
	if key.Date < first {
		return fmt.Errorf("slot %s is from before %s: %w", key, first, ErrSlotPruned)
	}
	var sealed bool
	err = db.GetContext(ctx, &sealed, `SELECT EXISTS (SELECT 1 FROM slots WHERE date = ? AND name = ? AND sealed)`,
		key.Date.String(), key.Name)
	if sealed {
		return fmt.Errorf("slot %s went out before MySQL was restored: %w", key, ErrSlotPruned)
	}
	return err
}
