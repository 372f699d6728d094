package store_test

import (
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestMigrationsGiveEveryTableAPrimaryKeyAndOnlyTheirSchemaIsAccepted(t *testing.T) {
	ctx, dsn := t.Context(), testbed.MySQL(t)
	// Managed services turn this on, and then refuse any table that has no primary key.
	db, err := store.Open(dsn + "?sql_require_primary_key=ON")
	require.NoError(t, err)
	defer db.Close()
	require.ErrorContains(t, db.CheckSchema(ctx), "run `scoutmail migrate`")

	var deploys errgroup.Group
	for range 2 {
		deploys.Go(func() error { return db.Migrate(ctx) })
	}
	require.NoError(t, deploys.Wait())

	direct, err := sqldb.Connect(dsn, nil)
	require.NoError(t, err)
	defer direct.Pool().Close()
	_, err = direct.ExecContext(ctx, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	require.NoError(t, err)
	require.ErrorContains(t, db.CheckSchema(ctx), "use a newer release")
}

func TestAMigrationMayOutlastAnIdleConnection(t *testing.T) {
	dsn := testbed.MySQL(t)
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	config.Params = map[string]string{"wait_timeout": "2"}
	db, err := store.Open(config.FormatDSN())
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Migrate(t.Context()))

	other := sqlx.MustOpen("mysql", dsn)
	other.SetMaxOpenConns(1)
	// Migration 35 is written in Go and reads the jobs, so it now waits.
	other.MustExec(`DELETE FROM goose_db_version WHERE version_id >= 35`)
	other.MustExec(`LOCK TABLES jobs WRITE`)
	time.AfterFunc(3*time.Second, func() { _ = other.Close() })
	require.NoError(t, db.Migrate(t.Context()))
}
