package history_test

import (
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const day = scout.Date(20_000)

// TestHistory's cases share one database, and each builds on the one before.
func TestHistory(t *testing.T) {
	ctx := t.Context()
	db, sql := storetest.OpenWithSQL(t)
	require.NoError(t, db.Records.PutJobs(ctx, []scout.Job{{ID: "j1"}, {ID: "j2"}}))
	require.NoError(t, db.Records.PutCandidates(ctx, []scout.Candidate{{ID: "c1"}, {ID: "c2"}}))
	load := func(mails ...scout.PastMail) (added, known int, err error) {
		return db.History.LoadHistory(imports.Write, 1).Add(ctx, mails)
	}
	mail := func(job, candidate string) scout.PastMail {
		return scout.PastMail{JobID: job, CandidateID: candidate, Day: day}
	}
	revision := func(t *testing.T) int64 {
		revision, err := db.Revision(ctx)
		require.NoError(t, err)
		return revision
	}
	// onlyBlock also checks that small imports are merged.
	onlyBlock := func(t *testing.T, revision int64) []scout.Pair {
		blocks, err := storetest.History(ctx, db, revision, day)
		require.NoError(t, err)
		require.Len(t, blocks, 1)
		return slices.Collect(history.UnpackPairs(blocks[0].Pairs))
	}

	var first int64
	t.Run("each revision reads back the pairs that it knew", func(t *testing.T) {
		_, _, err := load(mail("j2", "c1"), mail("j2", "c1"))
		require.NoError(t, err)
		first = revision(t)
		added, known, err := load(mail("j2", "c2"), mail("j2", "c1"), mail("j1", "c2"))
		require.NoError(t, err)
		require.Equal(t, []int{2, 1}, []int{added, known})

		require.Equal(t, []scout.Pair{{Job: 2, Candidate: 1}}, onlyBlock(t, first))
		all := []scout.Pair{{Job: 1, Candidate: 2}, {Job: 2, Candidate: 1}, {Job: 2, Candidate: 2}}
		require.Equal(t, all, onlyBlock(t, revision(t)))
		counts, err := db.History.ImportedMails(ctx, revision(t), day, day)
		require.NoError(t, err)
		require.Equal(t, map[scout.JobNum]int{1: 1, 2: 2}, counts)
	})

	t.Run("erasing reaches replaced blocks too", func(t *testing.T) {
		require.NoError(t, db.History.Erase(ctx, roaring.BitmapOf(1)))
		require.Empty(t, onlyBlock(t, first))
		require.Equal(t, []scout.Pair{{Job: 1, Candidate: 2}, {Job: 2, Candidate: 2}}, onlyBlock(t, revision(t)))
	})

	t.Run("the released layout is read", func(t *testing.T) {
		// Job 3 with the candidates 1 and 301. The row names no format, as rows from before that column do not.
		sql.MustExec(`INSERT INTO history_blocks (day, revision, pairs) VALUES (?, 1, x'030301ac02')`,
			(day - 1).String())
		var jobs []scout.JobNum
		err := db.History.MailsOf(ctx, 301, func(_ scout.Date, job scout.JobNum) { jobs = append(jobs, job) })
		require.NoError(t, err)
		require.Equal(t, []scout.JobNum{3}, jobs)
	})

	t.Run("a newer format is refused", func(t *testing.T) {
		sql.MustExec(`UPDATE history_blocks SET format = ?`, history.Format+1)
		_, err := storetest.History(ctx, db, revision(t), day)
		require.ErrorIs(t, err, scout.ErrNewerFormat)
		_, _, err = load(mail("j1", "c1"))
		require.ErrorIs(t, err, scout.ErrNewerFormat)
		require.ErrorIs(t, db.History.Erase(ctx, roaring.BitmapOf(2)), scout.ErrNewerFormat)
	})
}
