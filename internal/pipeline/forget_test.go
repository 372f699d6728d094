package pipeline

import (
	"context"
	"errors"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

func TestErasingManyAtOnce(t *testing.T) {
	ctx, w := t.Context(), newWorld(t, 5, 30, 60)
	db := sqlx.MustOpen("mysql", w.dsn)
	defer db.Close()
	first := w.begin()
	must(t, w.finish(w.Pipeline, first))
	forget := func(people int) {
		var ids []string
		for _, c := range w.market.Candidates[:people] {
			ids = append(ids, c.ID)
		}
		_, err := w.store.Retention.BeginForgetting(ctx, "tester", ids)
		must(t, err)
		w.market.Candidates = w.market.Candidates[people:]
	}
	inTurn := func(context.Context) error { return nil }

	t.Run("a worker that wakes beside the next match leaves it alone", func(t *testing.T) {
		forget(20)
		terminated := w.begin()
		var next *scout.Run
		people, err := w.Erase(ctx, func(context.Context) error {
			next = w.begin()
			return nil
		}, unwatched)
		require.NoError(t, err)
		require.Equal(t, 20, people)
		require.Error(t, w.finish(w.Pipeline, terminated))

		erased, err := w.store.Runs.Run(ctx, first.ID)
		require.NoError(t, err)
		var matched, eligible int64
		require.NoError(t, db.Get(&matched, `SELECT SUM(matched) FROM audiences WHERE run_id = ?`, first.ID))
		replay, err := w.Replay(ctx, erased)
		require.NoError(t, err)
		jobs, err := w.store.Records.JobsAt(ctx, erased.Revision, replay.pool.JobsByID)
		require.NoError(t, err)
		counts, err := w.countEligible(ctx, erased, replay.pool, jobs, replay.pool.CandidatesByID)
		require.NoError(t, err)
		for _, count := range counts {
			eligible += int64(count)
		}
		require.Equal(t, first.Candidates-20, erased.Candidates)
		require.Positive(t, eligible)
		require.EqualValues(t, []int64{eligible, eligible}, []int64{matched, erased.Pairs})

		require.NoError(t, w.finish(w.Pipeline, next))
		w.agreesWithOracle()
	})

	t.Run("one that has lost its turn changes nothing", func(t *testing.T) {
		running, lost := w.begin(), errors.New("the attempt has timed out")
		forget(1)
		_, err := w.Erase(ctx, func(context.Context) error { return lost }, unwatched)
		require.ErrorIs(t, err, lost)
		require.NoError(t, w.finish(w.Pipeline, running))
	})

	t.Run("a keyword set of a later release is refused", func(t *testing.T) {
		db.MustExec(`INSERT INTO keyword_sets (text_revision, term, format, members)
			SELECT MAX(text_revision), RANDOM_BYTES(16), 99, 'unknown' FROM runs`)
		_, err := w.Erase(ctx, inTurn, unwatched)
		require.ErrorContains(t, err, "a keyword set")
	})
}

func TestRedrivingADeadJobHoldsUpNoErasure(t *testing.T) {
	ctx, w := t.Context(), newWorld(t, 4, 150, 50)
	w.market.Jobs = append(w.market.Jobs, scout.Job{
		ID: "refused", CompanyID: "x", Title: "t", Scout: scout.Conditions{Keywords: "unheardof"},
	})
	w.put()
	run := w.begin()
	must(t, w.store.Runs.PutKeywordSets(ctx, run, runs.KeywordSets{"unheardof": nil}))
	must(t, w.finish(w.Pipeline, run))
	done, err := w.store.Runs.ForgetRefusals(ctx)
	require.NoError(t, err)
	require.True(t, done)
	unanswered, err := w.store.Runs.Unanswered(ctx, run.Analysis, run.TextRevision, []string{"unheardof"})
	require.NoError(t, err)
	require.Len(t, unanswered, 1)

	var ids []string
	for _, c := range w.market.Candidates[:10] {
		ids = append(ids, c.ID)
	}
	_, err = w.store.Retention.BeginForgetting(ctx, "tester", ids)
	must(t, err)
	people, err := w.Erase(ctx, func(context.Context) error { return nil }, unwatched)
	require.NoError(t, err)
	require.Equal(t, len(ids), people)
}
