package store

import (
	"context"

	"scoutmail/internal/store/sqldb"
)

// ReadOnly reports whether the server says that it is read-only. An administrator may be able to write all the same.
func (s *Store) ReadOnly(ctx context.Context) (readOnly bool, err error) {
	err = s.db.GetContext(ctx, &readOnly, `SELECT @@read_only OR @@innodb_read_only OR @@transaction_read_only`)
	return readOnly, err
}

// CheckWrites commits a change to a row that no other work locks.
func (s *Store) CheckWrites(ctx context.Context) error {
	return sqldb.ExecIn(ctx, s.db, `INSERT INTO write_check (id, at) VALUES (1, NOW(6))
		ON DUPLICATE KEY UPDATE at = NOW(6)`)
}
