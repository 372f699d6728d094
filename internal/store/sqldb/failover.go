package sqldb

import (
	"context"
	"database/sql"
	"slices"
)

// readOnlyErrors are MySQL's numbers for a write to a server that takes none, as after a failover.
var readOnlyErrors = []uint16{1290, 1792, 1836}

// IsReadOnly reports whether the server refused a write because it is read-only.
func IsReadOnly(err error) bool {
	return slices.ContainsFunc(readOnlyErrors, func(number uint16) bool { return IsMySQLError(err, number) })
}

// ExecContext runs a statement that gives no rows.
func (db *DB) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	result, err := db.conn.ExecContext(ctx, query, args...)
	db.reconnectIfReadOnly(err)
	return result, err
}

// reconnectIfReadOnly closes the idle connections, so that the next try reaches the server that the address leads to
// now. The driver's RejectReadOnly would close only one, and would hide the cause behind "bad connection".
func (db *DB) reconnectIfReadOnly(err error) {
	if db.pool != nil && IsReadOnly(err) {
		db.pool.SetMaxIdleConns(0)
		db.pool.SetMaxIdleConns(MaxConnections)
	}
}
