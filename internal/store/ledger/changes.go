package ledger

import (
	"context"

	"scoutmail/internal/store/sqldb"
)

// lastChange is a number that no change_id so far exceeds. It is read, and the next ones written, under the ledger's
// lock, so change ids commit in order. The clock keeps a number from coming again after its row is deleted.
const lastChange = `GREATEST(COALESCE((SELECT MAX(change_id) FROM deliveries), 0), TIMESTAMPDIFF(MICROSECOND, '1970-01-01', NOW(6)))`

// EndMails ends some of a slot's mails by one statement, and numbers the changes. rest continues the SET clause,
// and selects them.
func EndMails(ctx context.Context, tx *sqldb.DB, rest string, args ...any) (ended bool, err error) {
	var last int64
	if err := tx.GetContext(ctx, &last, `SELECT `+lastChange); err != nil {
		return false, err
	}
	return sqldb.Changes(ctx, tx, `UPDATE deliveries FORCE INDEX (by_state) SET change_id = ? + candidate`+rest, append([]any{last}, args...)...)
}
