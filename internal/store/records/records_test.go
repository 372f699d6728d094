package records_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/records"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// The cases share one database, so each uses ids of its own.
func TestRecords(t *testing.T) {
	dsn := testbed.MySQL(t)
	db, err := store.Open(dsn)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Migrate(t.Context()))
	raw := sqlx.MustOpen("mysql", dsn)
	defer raw.Close()

	t.Run("every field of a candidate has its column", func(t *testing.T) {
		testEveryField(t, scout.CandidateFields, db.Records.PatchCandidates, func(id string) scout.Candidate {
			return candidate(t, db, id).Candidate
		})
	})
	t.Run("every field of a job has its column", func(t *testing.T) {
		testEveryField(t, scout.JobFields, db.Records.PatchJobs, func(id string) scout.Job {
			return job(t, db, id).Job
		})
	})
	t.Run("an old revision keeps its version", func(t *testing.T) { testRevisions(t, db) })
	t.Run("a rejected patch and a dry run write nothing", func(t *testing.T) { testNoWrite(t, db) })
	t.Run("latest jobs", func(t *testing.T) { testLatestJobs(t, db) })
	t.Run("current candidates", func(t *testing.T) { testCurrentCandidates(t, db) })
	t.Run("pruned columns", func(t *testing.T) { testPrunedColumns(t, db, raw) })
}

func revision(t *testing.T, db *store.Store) int64 {
	current, err := db.Revision(t.Context())
	require.NoError(t, err)
	return current
}

func candidate(t *testing.T, db *store.Store, id string) *scout.CandidateVersion {
	c, err := db.Records.Candidate(t.Context(), revision(t, db), id)
	require.NoError(t, err)
	return c
}

func job(t *testing.T, db *store.Store, id string) *scout.JobVersion {
	j, err := db.Records.Job(t.Context(), revision(t, db), id)
	require.NoError(t, err)
	return j
}

func retire(t *testing.T, db *store.Store, table records.IDTable, id string) {
	missing, err := table.Missing(t.Context(), revision(t, db), func(listed string) bool { return listed != id })
	require.NoError(t, err)
	require.Equal(t, []string{id}, missing.IDs)
	require.NoError(t, table.Retire(t.Context(), imports.Write, missing))
}

// fill gives a field a value that no field with another n has.
func fill[R any](f *scout.Field[R], record *R, n int) {
	switch at := f.At.(type) {
	case scout.TextAt[R]:
		*at(record) = fmt.Sprint(n)
	case scout.ListAt[R]:
		*at(record) = []string{fmt.Sprint(n), "髙橋's ?"}
	case scout.TimeAt[R]:
		*at(record) = time.Date(2026, 1, n, 0, 0, 0, 1000, time.UTC)
	case scout.NumberAt[R]:
		*at(record) = scout.Some(float64(n) + 0.5)
	case scout.CountAt[R]:
		*at(record) = scout.Some(n)
	case scout.PayAt[R]:
		*at(record) = scout.Some(int64(n) << 32)
	case scout.StatusAt[R]:
		*at(record) = scout.StatusWithdrawn
	case scout.ClosedAt[R]:
		*at(record) = true
	}
}

// testEveryField fills one field after another. Each must count as a change once, and be read back.
func testEveryField[R any](
	t *testing.T, fields scout.Fields[R],
	patch func(context.Context, imports.Mode, []scout.Patch[R]) ([]scout.Outcome, error), read func(id string) R,
) {
	var want R
	put := func() scout.Change {
		outcomes, err := patch(t.Context(), imports.Write, []scout.Patch[R]{{ID: "0", Apply: func(record *R) error {
			*record = want
			return nil
		}}})
		require.NoError(t, err, "a field in the catalogue needs a migration that adds its column")
		return outcomes[0].Change
	}
	for n, f := range fields {
		fill(f, &want, n)
		if f.Type == scout.TypeID {
			require.Equal(t, scout.Added, put())
		} else {
			require.Equal(t, scout.Updated, put(), f.Name)
		}
		require.Equal(t, want, read("0"), f.Name)
		require.Equal(t, scout.Unchanged, put(), f.Name)
	}
}

func testRevisions(t *testing.T, db *store.Store) {
	ctx := t.Context()
	// MySQL keeps no nanoseconds, and losing them must not look like a change.
	c := scout.Candidate{ID: "versioned", Email: "v@example.com", Resume: "Go", ConsentedAt: time.Unix(1e9, 1600)}
	require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{c}))
	first := candidate(t, db, c.ID)
	require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{c}))
	require.Equal(t, first.Revision, revision(t, db))

	c.Name = "Sample"
	require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{c}))
	require.Equal(t, first.TextRevision, candidate(t, db, c.ID).TextRevision, "the name is not searched")
	c.Resume = "Rust"
	require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{c}))
	require.Equal(t, revision(t, db), candidate(t, db, c.ID).TextRevision)

	then, err := db.Records.CandidatesBetween(ctx, first.Revision, first.Num, first.Num+1)
	require.NoError(t, err)
	require.Equal(t, []*scout.CandidateVersion{first}, then)
	texts, err := db.Records.Texts(ctx, first.Revision)
	require.NoError(t, err)
	require.Contains(t, texts, records.Text{Candidate: first.Num, Revision: first.Revision, Digest: first.TextDigest})
}

func testNoWrite(t *testing.T, db *store.Store) {
	before, refused := revision(t, db), errors.New("refused")
	for mode, want := range map[imports.Mode]scout.Outcome{
		imports.Write:  {Change: scout.Rejected, Err: refused},
		imports.DryRun: {Change: scout.Added},
	} {
		patch := scout.Patch[scout.Job]{ID: "unwritten", Apply: func(*scout.Job) error { return want.Err }}
		outcomes, err := db.Records.PatchJobs(t.Context(), mode, []scout.Patch[scout.Job]{patch})
		require.NoError(t, err)
		require.Equal(t, []scout.Outcome{want}, outcomes)
	}
	require.Equal(t, before, revision(t, db))
}

func testLatestJobs(t *testing.T, db *store.Store) {
	ctx := t.Context()
	for quota := range 2 {
		j := scout.Job{
			CompanyID: "acme", CompanyName: "Acme", Title: "SRE", Description: "Long", URL: "https://example.com",
			DailyQuota: scout.Some(quota), Scout: scout.Conditions{Keywords: "Go"},
		}
		for _, j.ID = range []string{"retired", "live"} {
			require.NoError(t, db.Records.PutJobs(ctx, []scout.Job{j}))
		}
	}
	live, retired := job(t, db, "live"), job(t, db, "retired")
	retire(t, db, db.Records.JobIDTable(), "retired")
	retired.Closed = true

	got, err := db.Records.LatestJobs(ctx, []scout.JobNum{live.Num, retired.Num, 999}, true)
	require.NoError(t, err)
	require.Equal(t, map[scout.JobNum]*scout.JobVersion{live.Num: live, retired.Num: retired}, got)

	got, err = db.Records.LatestJobs(ctx, nil, false)
	require.NoError(t, err)
	for _, j := range []*scout.JobVersion{live, retired} {
		j.CompanyName, j.Title, j.Description, j.URL = "", "", "", ""
		require.Equal(t, j, got[j.Num])
	}

	got, err = db.Records.LatestJobs(ctx, []scout.JobNum{}, true)
	require.NoError(t, err)
	require.Empty(t, got)
}

func testCurrentCandidates(t *testing.T, db *store.Store) {
	ctx := t.Context()
	for _, name := range []string{"Earlier", "Later"} {
		require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{
			{ID: "stays", Email: "s@example.com", Name: name, Resume: "Long"},
			{ID: "leaves", Email: "l@example.com", Name: name},
		}))
	}
	stays, leaves := candidate(t, db, "stays"), candidate(t, db, "leaves")
	retire(t, db, db.Records.CandidateIDTable(), "leaves")
	stays.Resume = ""

	got, err := db.Records.CurrentCandidates(ctx, []scout.CandidateNum{leaves.Num, stays.Num})
	require.NoError(t, err)
	require.Equal(t, []*scout.CandidateVersion{stays}, got)

	got, err = db.Records.CurrentCandidates(ctx, nil)
	require.NoError(t, err)
	require.Empty(t, got)
}

func testPrunedColumns(t *testing.T, db *store.Store, raw *sqlx.DB) {
	ctx := t.Context()
	kept := scout.Candidate{ID: "pruned", Email: "p@example.com", BlockedCompanies: []string{"acme"}}
	whole := kept
	whole.Name, whole.Resume, whole.Skills = "Sample", "Long", []string{"Go"}
	require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{whole}))

	blank, filled := records.CandidateTable.PrunedColumns()
	num := candidate(t, db, kept.ID).Num
	var found []int
	for range 2 {
		var count int
		where := ` WHERE num = ? AND ` + filled
		require.NoError(t, raw.GetContext(ctx, &count, `SELECT COUNT(*) FROM candidate_versions`+where, num))
		found = append(found, count)
		raw.MustExecContext(ctx, `UPDATE candidate_versions SET `+blank+where, num)
	}
	require.Equal(t, []int{1, 0}, found)
	require.Equal(t, kept, candidate(t, db, kept.ID).Candidate)
}
