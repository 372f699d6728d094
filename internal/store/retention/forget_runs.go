package retention

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// keywordPage is how many keyword sets are read at a time.
const keywordPage = 500

// DropUnpublishedRuns deletes the data of every run but the kept ones. No match may be running, so a run
// that says otherwise was terminated, and ending it stops its last chunks from writing.
func (s *Store) DropUnpublishedRuns(ctx context.Context) error {
	if err := sqldb.ExecAll(ctx, s.db,
		sqldb.Stmt(`UPDATE runs SET state = 'failed', ended_at = NOW(6), failure = ? WHERE state = 'running'`,
			scout.RunTerminated),
		sqldb.Stmt(`UPDATE runs SET pruned = TRUE WHERE state IN ('failed', 'cancelled')`),
	); err != nil {
		return err
	}
	return (&pruner{Store: s, progress: func(int) {}}).deleteRunData(ctx)
}

// EraseFromRun takes a candidate out of a run's results, given the jobs that they were eligible for and the
// pool without them.
func (s *Store) EraseFromRun(
	ctx context.Context, run scout.RunID, num scout.CandidateNum, jobs []scout.JobNum, pool []byte,
) error {
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		// The lock keeps pruning away, and last_erased keeps a repeated attempt from subtracting twice.
		var needed bool
		const lock = `SELECT NOT pruned AND last_erased <> ? FROM runs WHERE id = ? FOR UPDATE`
		if err := tx.GetContext(ctx, &needed, lock, num, run); err != nil || !needed {
			return err
		}
		pairs := 0
		for page := range slices.Chunk(jobs, sqldb.PageRows) {
			changed, err := eraseFromAudiences(ctx, tx, run, num, page)
			if err != nil {
				return err
			}
			pairs += changed
		}
		if err := sqldb.ExecAll(ctx, tx,
			sqldb.Stmt(`DELETE FROM shortlists WHERE run_id = ? AND candidate = ?`, run, num),
			sqldb.Stmt(`DELETE FROM run_parts WHERE run_id = ? AND kind = ?`, run, runs.PartPool),
			sqldb.Stmt(`UPDATE runs SET candidates = candidates - 1, pairs = pairs - ?, last_erased = ? WHERE id = ?`,
				pairs, num, run),
		); err != nil {
			return err
		}
		parts := runs.NewPartsInsert(ctx, tx)
		runs.AddPart(parts, run, runs.PartPool, 0, pool)
		if err := parts.Flush(); err != nil {
			return err
		}
		return sqldb.ExecIn(ctx, tx, `UPDATE installation SET rewrites = rewrites + 1 WHERE id = 1`)
	})
}

// eraseFromAudiences returns how many audiences it has changed.
func eraseFromAudiences(
	ctx context.Context, tx *sqldb.DB, run scout.RunID, num scout.CandidateNum, jobs []scout.JobNum,
) (int, error) {
	type audience struct {
		Chunk   int          `db:"chunk_n"`
		Job     scout.JobNum `db:"job"`
		Matched int          `db:"matched"`
		Best    []byte       `db:"best"`
		Fits    []byte       `db:"fits"`
	}
	audiences, err := sqldb.Select[audience](ctx, tx,
		`SELECT chunk_n, job, matched, best, fits FROM audiences WHERE run_id = ? AND job IN (?)`, run, jobs)
	if err != nil {
		return 0, err
	}
	save := sqldb.NewBulk(ctx, tx, `INSERT INTO audiences (run_id, chunk_n, job, matched, best, fits)`,
		`AS new ON DUPLICATE KEY UPDATE matched = new.matched, best = new.best, fits = new.fits`)
	isErased := func(c scout.ScoredCandidate) bool { return c.Candidate == num }
	for _, a := range audiences {
		best, fits := sqldb.PackBest(slices.DeleteFunc(sqldb.UnpackBest(a.Best, a.Fits), isErased))
		save.Add(run, a.Chunk, a.Job, a.Matched-1, best, fits)
	}
	return len(audiences), save.Flush()
}

type keywordSetRow struct {
	Revision int64  `db:"text_revision"`
	Term     []byte `db:"term"`
	Members  []byte `db:"members"`
}

// EraseFromKeywordSets takes a candidate out of every keyword set.
func (s *Store) EraseFromKeywordSets(ctx context.Context, num scout.CandidateNum) error {
	last := keywordSetRow{Revision: -1, Term: []byte{0}}
	for {
		page, err := sqldb.Select[keywordSetRow](ctx, s.db, `SELECT text_revision, term, members FROM keyword_sets
			WHERE (text_revision > ? OR text_revision = ? AND term > ?) AND members IS NOT NULL
			ORDER BY text_revision, term LIMIT ?`, last.Revision, last.Revision, last.Term, keywordPage)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, row := range page {
			if err := s.eraseFromKeywordSet(ctx, row, num); err != nil {
				return err
			}
		}
		last = page[len(page)-1]
	}
}

func (s *Store) eraseFromKeywordSet(ctx context.Context, row keywordSetRow, num scout.CandidateNum) error {
	set := roaring.New()
	if _, err := set.FromBuffer(row.Members); err != nil || !set.CheckedRemove(num) {
		return err
	}
	members, err := set.ToBytes()
	if err != nil {
		return err
	}
	const update = `UPDATE keyword_sets SET members = ? WHERE text_revision = ? AND term = ?`
	_, err = s.db.ExecContext(ctx, update, members, row.Revision, row.Term)
	return err
}
