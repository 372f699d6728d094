package store

import (
	"context"

	"github.com/jmoiron/sqlx"
)

// SuppressDead records that the relay has declared addresses dead. One that is suppressed already stays as it is.
func (s *Store) SuppressDead(ctx context.Context, addresses []string) error {
	return s.revise(ctx, func(tx *sqlx.Tx, next int64) (changed bool, err error) {
		for _, address := range addresses {
			result, err := tx.ExecContext(ctx, `INSERT INTO optouts (candidate_id, address, reason, at, source, revision)
				SELECT '', ?, 'bounce', NOW(6), 'relay', ? FROM DUAL
				WHERE NOT EXISTS (SELECT 1 FROM optouts WHERE address = ? AND reason = 'bounce' AND until_revision = ?)
				AND NOT EXISTS (SELECT 1 FROM forgotten WHERE digest = ?)`,
				address, next, address, stillCurrent, addressDigest(address))
			if err != nil {
				return false, err
			}
			added, _ := result.RowsAffected()
			changed = changed || added > 0
		}
		return changed, nil
	})
}
