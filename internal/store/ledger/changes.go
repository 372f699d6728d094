package ledger

import (
	"context"

	"scoutmail/internal/store/sqldb"
)

// lastChange is a number that no change_id so far exceeds. It is read, and the next ids are written, under the
// ledger's lock, so change ids commit in order. The clock keeps an id from being used again after its row is pruned.
const lastChange = `GREATEST(COALESCE((SELECT MAX(change_id) FROM deliveries), 0),
	TIMESTAMPDIFF(MICROSECOND, '1970-01-01', NOW(6)))`

// EndMails gives some of a slot's mails their final state in one statement, and numbers the changes. rest continues
// the SET clause, and selects the mails. The caller holds the ledger's lock.
func EndMails(ctx context.Context, tx *sqldb.DB, rest string, args ...any) (ended bool, err error) {
	var last int64
	if err := tx.GetContext(ctx, &last, `SELECT `+lastChange); err != nil {
		return false, err
	}
	update := `UPDATE deliveries FORCE INDEX (by_state) SET change_id = ? + candidate` + rest
	return sqldb.Changes(ctx, tx, update, append([]any{last}, args...)...)
}
