package importer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/store/storetest"
)

func TestOutcomes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.load(importer.Candidates, people(3))
	revision := w.revision()
	const file = "会員ID,求人ID,種別,日時\n" +
		"c1,j1,クリック,2026-04-01 09:00\nc1,j1,応募,2026-04-02 09:00\nc1,j1,dismissed,2026-04-03 09:00\n" +
		"c1,j2,興味なし,2026-04-01 09:00\nc2,j1,Reply,2026-04-01 09:00\nc2,j1,click,2999-01-01\n" +
		"c1,j1,click,2026-04-01T00:00:00Z\n"
	require.Equal(t, 6, w.try(importer.Outcomes, file, importer.Options{DryRun: true}).Added)
	require.Empty(t, w.column(`SELECT kind FROM outcomes`))
	require.Equal(t, 6, w.load(importer.Outcomes, file).Added)
	require.Equal(t, 7, w.load(importer.Outcomes, file).Unchanged)
	w.load(importer.Outcomes, "candidate_id,job_id,kind,at\nc2,j2,click,2026-03-01\n")
	require.Equal(t, revision+1, w.revision(), "a repeat or a click is no reason to match again")

	april := func(day int) time.Time { return time.Date(2026, 4, day, 0, 0, 0, 0, time.UTC) }
	people, err := w.db.Results.Responsiveness(t.Context(), []scout.CandidateNum{1, 2, 3}, april(30))
	require.NoError(t, err)
	require.Equal(t, map[scout.CandidateNum]scout.Responsiveness{
		1: {
			LastInterest: april(2),
			Settled:      map[scout.JobNum]scout.ResponseKind{1: scout.Apply, 2: scout.Dismiss},
		},
		2: {LastInterest: april(1)},
	}, people)

	t.Run("scout ids", func(t *testing.T) {
		r := w.try(importer.Outcomes, "scout_id,candidate_id,job_id,kind,at\n"+
			"7-3-2,,,apply,2026-04-01\n,c3,j2,apply,2026-04-01\nOLD-1,c3,j1,click,2026-04-01\n"+
			"7-9-2,,,click,2026-04-01\n7-3-2,c1,,click,2026-04-01\n7-3-2,,,未応募,2026-04-01\n,c3,,click,2026-04-01\n",
			importer.Options{})
		require.NoError(t, r.err)
		require.Equal(t, []int{2, 1}, []int{r.Added, r.Unchanged})
		require.Equal(t, []string{
			"in:5: scout_id: no scout has this id; for other mail, give candidate_id and job_id",
			"in:6: scout_id: it is the id of another candidate's or job's scout",
			"in:7: kind: expected click, reply, apply or dismiss",
			"in:8: scout_id or job_id: a value is required",
		}, r.problems)
	})

	t.Run("pruning keeps what mail depends on", func(t *testing.T) {
		w.sql.MustExec(`UPDATE outcomes SET state = 'unmatched'`)
		_, err := w.db.Retention.Prune(t.Context(), scout.DateOf(april(30), tokyo), retention.Limits{}, func(int) {})
		require.NoError(t, err)
		require.Equal(t, []string{"apply", "dismiss", "dismiss"},
			w.column(`SELECT kind FROM outcomes WHERE candidate = 1`))
		require.Equal(t, []string{"click", "apply"}, w.column(`SELECT kind FROM outcomes WHERE candidate = 3`))
	})

	t.Run("forgetting", func(t *testing.T) {
		data, err := w.db.Retention.PersonalData(t.Context(), "c3")
		require.NoError(t, err)
		require.Len(t, data.Outcomes, 2)
		_, err = storetest.BeginForgetting(t.Context(), w.db, "test", "c3")
		require.NoError(t, err)
		require.NoError(t, w.db.Retention.EraseRecords(t.Context(), 3))
		r := w.try(importer.Outcomes, "scout_id,candidate_id,job_id,kind,at\n"+
			"7-3-2,,,apply,2026-04-01\n,c3,j2,apply,2026-04-01\n", importer.Options{})
		require.Equal(t, 2, r.Forgotten)
		require.Empty(t, w.column(`SELECT kind FROM outcomes WHERE candidate = 3`))
	})
}
