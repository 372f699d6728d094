package runs_test

import (
	"crypto/rand"
	"io"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// fixture is a database that has the jobs j1 and j2, numbered 1 and 2.
type fixture struct {
	*runs.Store
	sql *sqlx.DB
}

// TestRuns shares one database among its cases, since migrating is slow.
func TestRuns(t *testing.T) {
	dsn := testbed.MySQL(t)
	db, err := store.Open(dsn)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Migrate(t.Context()))
	require.NoError(t, db.Records.PutJobs(t.Context(), []scout.Job{{ID: "j1"}, {ID: "j2"}}))
	f := fixture{db.Runs, sqlx.MustOpen("mysql", dsn)}
	defer f.sql.Close()

	t.Run("a published run reads back whole", f.publishedRunReadsBack)
	t.Run("a step is stored once", f.stepIsStoredOnce)
	t.Run("only the latest Prepare is stored", f.onlyTheLatestPrepareIsStored)
	t.Run("too many dead jobs stop a run", f.deadJobsStopARun)
	t.Run("keyword sets and refusals", f.keywordSets)
	t.Run("keyword sets are read by section", f.keywordSetsAreReadBySection)
	t.Run("a newer format is refused", f.newerFormatIsRefused)
}

const today = scout.Date(20_000)

func (f fixture) freeze(t *testing.T) *scout.Run {
	run, err := f.Freeze(t.Context(), rand.Text(), today, scout.MatchSettings{Zone: "UTC", ShortlistSize: 3}, "a1")
	require.NoError(t, err)
	return run
}

func step(stage scout.Stage, items int64) scout.Step {
	return scout.Step{Stage: stage, Items: items, StartedAt: time.Now()}
}

func (f fixture) publishedRunReadsBack(t *testing.T) {
	ctx, frozen := t.Context(), f.freeze(t)
	id := frozen.ID
	// The pool is longer than two stored pieces.
	pool := make([]byte, 2*sqldb.StatementBytes+5)
	_, _ = rand.Read(pool)
	prepared := runs.Prepared{Chunks: [][]byte{[]byte("chunk")}, Jobs: 200, Shards: 1, Ranges: 1}
	prepared.Shard = func(int) ([]byte, error) { return pool, nil }
	audience := scout.Audience{Job: 2, Matched: 9, Best: []scout.ScoredCandidate{{Candidate: 7, Score: scout.MaxScore}}}
	scored := runs.Scored{
		Audiences: []scout.Audience{audience},
		Partials:  [][]byte{[]byte("partial")},
		Dead:      []scout.DeadJob{{Job: 1, Cause: "bad keywords"}},
	}
	shortlist := scout.Shortlist{Candidate: 7, Jobs: []scout.ScoredJob{{Job: 2, Score: 1234}}}
	partials := func() (all []string) {
		require.NoError(t, f.EachPartial(ctx, id, 0, func(partial []byte) error {
			all = append(all, string(partial))
			return nil
		}))
		return all
	}

	indexed := runs.Indexed{Candidates: 30, TextRevision: 4, TextSum: 55}
	require.NoError(t, f.FinishIndex(ctx, id, step(scout.StageIndex, 0), indexed))
	require.NoError(t, f.FinishPrepare(ctx, id, step(scout.StagePrepare, 30), prepared))
	require.NoError(t, f.FinishScore(ctx, id, step(scout.StageScore, 9), scored))
	require.Equal(t, []string{"partial"}, partials())
	require.ErrorIs(t, f.Publish(ctx, id), runs.ErrUnpublishable)
	require.NoError(t, f.FinishRank(ctx, id, step(scout.StageRank, 1), []scout.Shortlist{shortlist}))
	require.Empty(t, partials())
	require.NoError(t, f.Publish(ctx, id))

	run, err := f.CurrentRun(ctx)
	require.NoError(t, err)
	require.False(t, run.EndedAt.Before(frozen.FrozenAt))
	require.Equal(t, &scout.Run{
		ID: id, WorkflowRunID: frozen.WorkflowRunID, Date: today, FrozenAt: frozen.FrozenAt, EndedAt: run.EndedAt,
		Recipe:   scout.Some(prepared.Recipe),
		Revision: 1, Settings: scout.MatchSettings{Zone: "UTC", ShortlistSize: 3}, State: scout.RunPublished,
		Candidates: 30, Jobs: 200, Chunks: 1, Ranges: 1, Pairs: 9, DeadJobs: 1,
		TextRevision: 4, TextSum: 55, Analysis: "a1",
	}, run)
	equal := func(want any) func(got any, err error) {
		return func(got any, err error) {
			t.Helper()
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
	equal(run)(f.LastRun(ctx, today+1))
	equal(pool)(f.Pool(ctx, id, 0))
	equal([]byte("chunk"))(f.Chunk(ctx, id, 0))
	equal(audience)(f.Audience(ctx, id, 2))
	equal([]runs.AudienceSize{{Job: 1, JobID: "j1"}, {Job: 2, JobID: "j2", Matched: 9}})(f.AudienceSizes(ctx, run))
	equal(map[scout.CandidateNum][]scout.ScoredJob{7: shortlist.Jobs})(f.Shortlists(ctx, id, []uint32{7, 8}))
	equal([]runs.DeadLetter{{JobID: "j1", Cause: "bad keywords"}})(f.DeadLetters(ctx, id))
	equal(map[scout.JobNum]string{1: "bad keywords"})(f.DeadCauses(ctx, id, []uint32{1, 2}))

	_, err = f.PublishedRun(ctx, today+1)
	require.ErrorIs(t, err, sqldb.ErrNotFound)
	_, err = f.Chunk(ctx, id, 1)
	require.ErrorIs(t, err, sqldb.ErrNotFound)
}

func (f fixture) onlyTheLatestPrepareIsStored(t *testing.T) {
	ctx, run := t.Context(), f.freeze(t)
	// during is called between the two shards.
	prepare := func(data string, during func() error) error {
		prepared := runs.Prepared{Chunks: [][]byte{[]byte(data)}, Shards: 2}
		prepared.Shard = func(n int) ([]byte, error) {
			if n == 0 {
				return []byte(data), nil
			}
			return []byte(data), during()
		}
		return f.FinishPrepare(ctx, run.ID, step(scout.StagePrepare, 0), prepared)
	}
	goesOn, dies := func() error { return nil }, func() error { return io.EOF }
	overtaken := func() error {
		require.ErrorIs(t, prepare("killed", dies), io.EOF)
		return nil
	}
	require.ErrorIs(t, prepare("frozen", overtaken), runs.ErrSuperseded)
	require.NoError(t, prepare("last", goesOn))
	require.ErrorIs(t, prepare("late", goesOn), runs.ErrSuperseded)
	var stored []string
	require.NoError(t, f.sql.Select(&stored, `SELECT data FROM run_parts WHERE run_id = ?`, run.ID))
	require.Equal(t, []string{"last", "last", "last"}, stored)
	require.NoError(t, f.Abandon(ctx, run.WorkflowRunID, scout.RunCancelled, ""))
}

func (f fixture) stepIsStoredOnce(t *testing.T) {
	ctx, run := t.Context(), f.freeze(t)
	first := step(scout.StageIndex, 5)
	first.Solr, first.Compute, first.MySQL = time.Second, time.Minute, time.Hour
	require.NoError(t, f.FinishIndex(ctx, run.ID, first, runs.Indexed{Candidates: 5}))
	require.NoError(t, f.FinishIndex(ctx, run.ID, step(scout.StageIndex, 6), runs.Indexed{Candidates: 6}))
	require.NoError(t, f.Abandon(ctx, run.WorkflowRunID, scout.RunCancelled, "by hand"))
	require.ErrorIs(t, f.FinishRank(ctx, run.ID, step(scout.StageRank, 0), nil), runs.ErrRunEnded)

	steps, err := f.Steps(ctx, run.ID)
	require.NoError(t, err)
	require.Len(t, steps, 1)
	require.EqualValues(t, 5, steps[0].Items)
	require.Equal(t, time.Second, steps[0].Solr)
	require.Equal(t, time.Minute, steps[0].Compute)
	require.GreaterOrEqual(t, steps[0].MySQL, time.Hour)
	run, err = f.LatestRun(ctx, today)
	require.NoError(t, err)
	require.Equal(t, 5, run.Candidates)
	require.Equal(t, "by hand", run.Failure)
}

func (f fixture) deadJobsStopARun(t *testing.T) {
	ctx, run := t.Context(), f.freeze(t)
	prepared := runs.Prepared{Chunks: [][]byte{{1}}, Jobs: 99, Shards: 1}
	prepared.Shard = func(int) ([]byte, error) { return []byte{1}, nil }
	require.NoError(t, f.FinishPrepare(ctx, run.ID, step(scout.StagePrepare, 0), prepared))
	scored := runs.Scored{Dead: []scout.DeadJob{{Job: 1}}}
	require.NoError(t, f.FinishScore(ctx, run.ID, step(scout.StageScore, 0), scored))
	require.ErrorContains(t, f.Publish(ctx, run.ID), "1 of 99 jobs are dead")
	require.NoError(t, f.Abandon(ctx, run.WorkflowRunID, scout.RunFailed, ""))
	last, err := f.LastVerdict(ctx)
	require.NoError(t, err)
	require.Equal(t, run.ID, last.ID)
}

func (f fixture) keywordSets(t *testing.T) {
	ctx, run := t.Context(), f.freeze(t)
	answers := runs.KeywordSets{"go": roaring.BitmapOf(1, 70_000), "rare": roaring.New(), "refused": nil}
	require.NoError(t, f.PutKeywordSets(ctx, run, answers))
	read := func(analysis string) runs.KeywordSets {
		terms := []string{"go", "rare", "refused", "never asked"}
		sets, err := f.KeywordSets(ctx, analysis, run.TextRevision, terms, scout.AllSections)
		require.NoError(t, err)
		return sets
	}
	require.Empty(t, read("another analysis"))

	done, err := f.ForgetRefusals(ctx)
	require.NoError(t, err)
	require.False(t, done, "a run is running")
	sets := read(run.Analysis)
	require.Len(t, sets, 3)
	require.Equal(t, []uint32{1, 70_000}, sets["go"].ToArray())
	require.True(t, sets["rare"].IsEmpty())
	require.Nil(t, sets["refused"])

	require.NoError(t, f.Abandon(ctx, run.WorkflowRunID, scout.RunCancelled, ""))
	done, err = f.ForgetRefusals(ctx)
	require.NoError(t, err)
	require.True(t, done)
	require.NotContains(t, read(run.Analysis), "refused")
}

func (f fixture) keywordSetsAreReadBySection(t *testing.T) {
	const size = scout.SectionSize
	ctx, run, terms := t.Context(), f.freeze(t), []string{"wide"}
	members := []uint32{size - 1, size, 3 * size, 4*size + 1}
	require.NoError(t, f.PutKeywordSets(ctx, run, runs.KeywordSets{"wide": roaring.BitmapOf(members...)}))
	read := func(within scout.Sections) *roaring.Bitmap {
		sets, err := f.KeywordSets(ctx, run.Analysis, run.TextRevision, terms, within)
		require.NoError(t, err)
		return sets["wide"]
	}
	require.Equal(t, members, read(scout.AllSections).ToArray())
	require.Equal(t, []uint32{size - 1, 3 * size}, read(scout.Sections{First: 2, Last: 3}).ToArray())

	require.NoError(t, f.EraseFromKeywordSets(ctx, roaring.BitmapOf(size, 4*size+1)))
	require.Equal(t, []uint32{size - 1, 3 * size}, read(scout.AllSections).ToArray())

	f.sql.MustExec(`DELETE FROM keyword_sets WHERE section = 0`)
	require.Nil(t, read(scout.AllSections), "what an interrupted prune leaves is no answer")
	unanswered, err := f.Unanswered(ctx, run.Analysis, run.TextRevision, terms)
	require.NoError(t, err)
	require.Equal(t, terms, unanswered)
}

func (f fixture) newerFormatIsRefused(t *testing.T) {
	ctx, run := t.Context(), f.freeze(t)
	require.NoError(t, f.PutKeywordSets(ctx, run, runs.KeywordSets{"new": roaring.New()}))
	f.sql.MustExec(`UPDATE runs SET format = 200 WHERE id = ?`, run.ID)
	f.sql.MustExec(`UPDATE keyword_sets SET format = 200`)
	_, err := f.Run(ctx, run.ID)
	require.ErrorIs(t, err, scout.ErrNewerFormat)
	_, err = f.KeywordSets(ctx, run.Analysis, run.TextRevision, []string{"new"}, scout.AllSections)
	require.ErrorIs(t, err, scout.ErrNewerFormat)
}
