// Package storetest gives the tests of the store's parts a database. Their TestMain must call testbed.Main.
package storetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/store"
	"scoutmail/internal/testbed"
)

// DSN returns that of a migrated database with no data, which is the test's own until it ends.
func DSN(t testing.TB) string {
	t.Helper()
	return testbed.Migrated(t, func(dsn string) {
		db, err := store.Open(dsn)
		require.NoError(t, err)
		defer db.Close()
		require.NoError(t, db.Migrate(t.Context()))
	})
}

// Open returns a store on such a database.
func Open(t testing.TB) *store.Store {
	t.Helper()
	db, _ := OpenWithSQL(t)
	return db
}
