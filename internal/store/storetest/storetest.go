// Package storetest gives the tests of the store's parts a database. Their TestMain must call testbed.Main.
package storetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/store"
	"scoutmail/internal/testbed"
)

// Open returns a store on a new, migrated database.
func Open(t testing.TB) *store.Store {
	t.Helper()
	db, err := store.Open(testbed.MySQL(t))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	require.NoError(t, db.Migrate(t.Context()))
	return db
}
