package feed_test

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/store/feed"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestFeed(t *testing.T) {
	ctx, dsn := t.Context(), testbed.MySQL(t)
	db, err := sqldb.Connect(dsn, nil)
	require.NoError(t, err)
	defer db.Pool().Close()
	require.NoError(t, sqldb.ExecAll(ctx, db,
		sqldb.Stmt(`CREATE TABLE members (id INT(4) ZEROFILL PRIMARY KEY, status TINYINT(1), flags BIT(9),
			years FLOAT, seen TIMESTAMP, note TEXT)`),
		sqldb.Stmt(`INSERT INTO members VALUES (42, 2, 257, 1.1, '2026-04-01 00:00:00', NULL)`),
	))
	tokyo := time.FixedZone("", 9*60*60)

	t.Run("values are written as MySQL's client shows them", func(t *testing.T) {
		result, err := feed.Open(ctx, dsn, `SELECT * FROM members`, tokyo)
		require.NoError(t, err)
		defer result.Close()
		require.Equal(t, []string{"id", "status", "flags", "years", "seen", "note"}, result.Header())
		row, err := result.Next()
		require.NoError(t, err)
		require.Equal(t, []string{"0042", "2", "257", "1.1", "2026-04-01 09:00:00+09:00", ""}, row)
		_, err = result.Next()
		require.ErrorIs(t, err, io.EOF)
	})

	t.Run("a query cannot write", func(t *testing.T) {
		_, err := feed.Open(ctx, dsn, `DELETE FROM members`, tokyo)
		require.ErrorContains(t, err, "READ ONLY")
	})
}
