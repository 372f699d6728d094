package sqldb_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

type row struct {
	Seq  int64  `db:"seq"`
	Note string `db:"note"`
	Data []byte `db:"data"`
}

func open(t *testing.T) *sqldb.DB {
	db, err := sqldb.Connect(testbed.MySQL(t), nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Pool().Close() })
	require.NoError(t, sqldb.ExecAll(t.Context(), db,
		sqldb.Stmt(`CREATE TABLE notes (seq BIGINT PRIMARY KEY, note TEXT NOT NULL, data BLOB)`),
		sqldb.Stmt(`CREATE TABLE revisions (id INT PRIMARY KEY, current BIGINT NOT NULL, turns BIGINT NOT NULL)`),
		sqldb.Stmt(`INSERT INTO revisions VALUES (1, 0, 0)`),
	))
	return db
}

func TestRowsSurviveSeveralStatementsAndPages(t *testing.T) {
	ctx, db := t.Context(), open(t)
	want := make([]row, sqldb.ListPage+1)
	insert := sqldb.NewBulk(ctx, db, `INSERT INTO notes (seq, note, data)`, ``)
	for i := range want {
		want[i] = row{Seq: int64(i + 1), Note: strings.Repeat(`'?\あ`, 2*sqldb.StatementBytes/len(want)/6)}
		if i%2 == 0 {
			want[i].Data = []byte{0, '\'', byte(i)}
		}
		insert.Add(want[i].Seq, want[i].Note, want[i].Data)
	}
	require.NoError(t, insert.Flush())

	var got []row
	query := sqldb.Stmt(`SELECT data, note, seq FROM notes WHERE note <> ?`, "")
	err := sqldb.EachInOrder(ctx, db, query, func(r row) int64 { return r.Seq }, func(r row) error {
		got = append(got, r)
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestBulkKeepsItsFirstError(t *testing.T) {
	insert := sqldb.NewBulk(t.Context(), open(t), `INSERT INTO notes (seq, note)`, ``)
	insert.Add(1, "a")
	insert.Add(1, "b")
	require.True(t, sqldb.IsMySQLError(insert.Flush(), sqldb.ErrDuplicateKey))
	insert.Add(2, "c")
	require.Error(t, insert.Flush())
	require.False(t, sqldb.IsOutage(insert.Flush()))
}

func TestOnlyACommittedChangeMovesTheRevision(t *testing.T) {
	ctx, db := t.Context(), open(t)
	failure := errors.New("failed")
	revise := func(changed bool, result error) error {
		return db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
			if changed {
				require.NoError(t, sqldb.ExecIn(ctx, tx, `INSERT INTO notes (seq, note) VALUES (?, '')`, next))
			}
			return changed, result
		})
	}
	require.NoError(t, revise(true, nil))
	require.NoError(t, revise(false, nil))
	require.ErrorIs(t, revise(true, failure), failure)
	require.NoError(t, sqldb.ExecIn(ctx, db.DryRun(), `DELETE FROM notes`))

	revision, err := db.Revision(ctx)
	require.NoError(t, err)
	require.EqualValues(t, 1, revision)
	written, err := sqldb.Select[int64](ctx, db, `SELECT seq FROM notes`)
	require.NoError(t, err)
	require.Equal(t, []int64{1}, written)
}

func TestClipKeepsWholeCharacters(t *testing.T) {
	require.Equal(t, "aあ", sqldb.Clip("aあい", 6))
}
