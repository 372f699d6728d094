package retention

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// keywordPage is how many keyword sets are deleted at a time.
const keywordPage = 500

// LatestRun returns the highest id of a run in any state, or 0.
func (s *Store) LatestRun(ctx context.Context) (latest scout.RunID, err error) {
	err = s.db.GetContext(ctx, &latest, `SELECT COALESCE(MAX(id), 0) FROM runs`)
	return latest, err
}

// DropUnpublishedRuns deletes the data of every run up to latest but the kept ones. Their matches must have ended, so
// a run that says otherwise was terminated, and ending it stops its last chunks from writing.
func (s *Store) DropUnpublishedRuns(ctx context.Context, latest scout.RunID) error {
	if err := sqldb.ExecAll(ctx, s.db,
		sqldb.Stmt(`UPDATE runs SET state = 'failed', ended_at = NOW(6), failure = ?
			WHERE state = 'running' AND id <= ?`, scout.RunTerminated, latest),
		sqldb.Stmt(`UPDATE runs SET pruned = TRUE WHERE state IN ('failed', 'cancelled') AND id <= ?`, latest),
	); err != nil {
		return err
	}
	return (&pruner{Store: s, progress: func(int) {}}).deleteRunData(ctx)
}

// RunErasure is what takes some candidates out of a run, and out of one shard of its pool.
type RunErasure struct {
	// Run is as it was before its pool was read.
	Run   *scout.Run
	Shard int
	// Candidates are those in the shard, who may be none.
	Candidates []scout.CandidateNum
	// Eligible counts them in each job's audience.
	Eligible map[scout.JobNum]int
	// Pool is the shard without them.
	Pool []byte
}

var errErasedMeanwhile = errors.New("another attempt has erased people from the run meanwhile")

// EraseFromRun takes candidates out of a run's results.
func (s *Store) EraseFromRun(ctx context.Context, e RunErasure) error {
	run := e.Run.ID
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		// The lock keeps pruning away.
		sizes, err := sqldb.Select[int](ctx, tx,
			`SELECT candidates FROM runs WHERE id = ? AND NOT pruned FOR UPDATE`, run)
		if err != nil || len(sizes) == 0 {
			return err
		}
		// Going on could subtract people twice, or write them back into the pool.
		if sizes[0] != e.Run.Candidates {
			return errErasedMeanwhile
		}
		pairs, err := eraseFromAudiences(ctx, tx, e)
		if err != nil {
			return err
		}
		for page := range slices.Chunk(e.Candidates, sqldb.PageRows) {
			const theirs = `DELETE FROM shortlists WHERE run_id = ? AND candidate IN (?)`
			if err := sqldb.ExecIn(ctx, tx, theirs, run, page); err != nil {
				return err
			}
		}
		const shrink = `UPDATE runs SET candidates = candidates - ?, pairs = pairs - ? WHERE id = ?`
		if err := sqldb.ExecIn(ctx, tx, shrink, len(e.Candidates), pairs, run); err != nil {
			return err
		}
		return runs.New(tx).RewritePool(ctx, run, e.Shard, e.Pool)
	})
}

// eraseFromAudiences returns how many pairs it has taken out.
func eraseFromAudiences(ctx context.Context, tx *sqldb.DB, e RunErasure) (pairs int, err error) {
	type audience struct {
		Chunk   int          `db:"chunk_n"`
		Job     scout.JobNum `db:"job"`
		Matched int          `db:"matched"`
		Best    []byte       `db:"best"`
		Fits    []byte       `db:"fits"`
	}
	gone := roaring.BitmapOf(e.Candidates...)
	isGone := func(c scout.ScoredCandidate) bool { return gone.Contains(c.Candidate) }
	save := sqldb.NewBulk(ctx, tx, `INSERT INTO audiences (run_id, chunk_n, job, matched, best, fits)`,
		`AS new ON DUPLICATE KEY UPDATE matched = new.matched, best = new.best, fits = new.fits`)
	for page := range slices.Chunk(slices.Sorted(maps.Keys(e.Eligible)), sqldb.PageRows) {
		audiences, err := sqldb.Select[audience](ctx, tx, `SELECT chunk_n, job, matched, best, fits
			FROM audiences FORCE INDEX (by_job) WHERE run_id = ? AND job IN (?)`, e.Run.ID, page)
		if err != nil {
			return 0, err
		}
		// Most audiences only get smaller, and writing their best again would cost several times as much.
		smallerBy := map[int][]scout.JobNum{}
		for _, a := range audiences {
			leaving, best := e.Eligible[a.Job], sqldb.UnpackBest(a.Best, a.Fits)
			pairs += leaving
			if !slices.ContainsFunc(best, isGone) {
				smallerBy[leaving] = append(smallerBy[leaving], a.Job)
				continue
			}
			packed, fits := sqldb.PackBest(slices.DeleteFunc(best, isGone))
			save.Add(e.Run.ID, a.Chunk, a.Job, a.Matched-leaving, packed, fits)
		}
		for leaving, jobs := range smallerBy {
			const shrink = `UPDATE audiences FORCE INDEX (by_job) SET matched = matched - ?
				WHERE run_id = ? AND job IN (?)`
			if err := sqldb.ExecIn(ctx, tx, shrink, leaving, e.Run.ID, jobs); err != nil {
				return 0, err
			}
		}
	}
	return pairs, save.Flush()
}
