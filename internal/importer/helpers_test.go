package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var tokyo = time.FixedZone("JST", 9*3600)

// world is an empty, migrated database.
type world struct {
	t   testing.TB
	dsn string
	db  *store.Store
	sql *sqlx.DB
}

func newWorld(t testing.TB) *world {
	t.Helper()
	w := &world{t: t, dsn: storetest.DSN(t)}
	var err error
	w.db, err = store.Open(w.dsn)
	require.NoError(t, err)
	w.sql = sqlx.MustOpen("mysql", w.dsn)
	t.Cleanup(func() { _, _ = w.db.Close(), w.sql.Close() })
	return w
}

type result struct {
	importer.Summary
	problems []string
	err      error
}

func (w *world) from(kind importer.Kind, source importer.Source, options importer.Options) result {
	r := w.withColumns(kind, source, options)
	r.Columns = nil
	return r
}

// withColumns keeps the summary's list of columns, which most tests would only have to repeat.
func (w *world) withColumns(kind importer.Kind, source importer.Source, options importer.Options) (r result) {
	options.Zone = tokyo
	options.Report = func(p importer.Problem) { r.problems = append(r.problems, p.String()) }
	r.Summary, r.err = importer.Run(w.t.Context(), w.db, kind, source, options)
	return r
}

func (w *world) try(kind importer.Kind, text string, options importer.Options) result {
	return w.from(kind, importer.Stream("in", strings.NewReader(text)), options)
}

// load imports a text that must have no fault.
func (w *world) load(kind importer.Kind, text string) importer.Summary {
	w.t.Helper()
	r := w.try(kind, text, importer.Options{})
	require.NoError(w.t, r.err)
	require.Empty(w.t, r.problems)
	return r.Summary
}

func (w *world) revision() int64 {
	w.t.Helper()
	revision, err := w.db.Revision(w.t.Context())
	require.NoError(w.t, err)
	return revision
}

func (w *world) candidate(id string) *scout.CandidateVersion {
	w.t.Helper()
	c, err := w.db.Records.Candidate(w.t.Context(), w.revision(), id)
	require.NoError(w.t, err)
	return c
}

func (w *world) job(id string) *scout.JobVersion {
	w.t.Helper()
	j, err := w.db.Records.Job(w.t.Context(), w.revision(), id)
	require.NoError(w.t, err)
	return j
}

func (w *world) column(query string) (values []string) {
	w.t.Helper()
	require.NoError(w.t, w.sql.Select(&values, query))
	return values
}

func (w *world) held() []string {
	w.t.Helper()
	return w.column(`SELECT DISTINCT IF(candidate_id = '', address, candidate_id) AS who FROM holds ORDER BY who`)
}

// people is a file of the candidates c1 to cn.
func people(n int) string {
	var file strings.Builder
	file.WriteString("id,email\n")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&file, "c%d,c%d@example.com\n", i, i)
	}
	return file.String()
}
