package sqldb_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/store/sqldb"
)

func TestAReadOnlyConnectionIsReplaced(t *testing.T) {
	ctx, db := t.Context(), open(t)
	db.Pool().SetMaxOpenConns(1)
	write := func(db *sqldb.DB) error { return sqldb.ExecIn(ctx, db, `UPDATE revisions SET current = current + 1`) }
	for _, try := range []func() error{
		func() error { return write(db) },
		func() error { return db.InTx(ctx, write) },
	} {
		// As after a failover, the open connection takes no writes and a new one does.
		require.NoError(t, sqldb.ExecIn(ctx, db, `SET SESSION transaction_read_only = ON`))
		err := try()
		require.True(t, sqldb.IsReadOnly(err) && sqldb.IsOutage(err), err)
		require.NoError(t, try())
	}
}
