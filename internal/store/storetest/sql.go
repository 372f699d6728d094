package storetest

import (
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/store"
)

// OpenWithSQL is Open, with a plain connection for a test that reads or edits rows behind the store.
func OpenWithSQL(t testing.TB) (*store.Store, *sqlx.DB) {
	t.Helper()
	dsn := DSN(t)
	db, err := store.Open(dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	plain, err := sqlx.Open("mysql", dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _ = plain.Close() })
	return db, plain
}
