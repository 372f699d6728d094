package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// ErrSlotPruned reports a slot that must not send, because what it has sent is no longer known.
var ErrSlotPruned = errors.New("its ledger may be gone, so it could mail people twice")

func CloseDatesBefore(first scout.Date) sqldb.Statement {
	return sqldb.Stmt(`UPDATE installation SET first_date = GREATEST(first_date, CAST(? AS DATE)) WHERE id = 1`, first.String())
}

func FirstDate(ctx context.Context, db *sqldb.DB) (first scout.Date, err error) {
	err = db.QueryRowxContext(ctx, `SELECT first_date FROM installation WHERE id = 1`).Scan((*sqldb.DateColumn)(&first))
	return first, err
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
	err = sqlx.GetContext(ctx, db, &sealed, `SELECT EXISTS (SELECT 1 FROM slots WHERE date = ? AND name = ? AND sealed)`, key.Date.String(), key.Name)
	if sealed {
		return fmt.Errorf("slot %s went out before MySQL was restored: %w", key, ErrSlotPruned)
	}
	return err
}
