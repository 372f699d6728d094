package runs

import (
	"context"
	"database/sql"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// EachShortlist visits every shortlist of a run. visit must be quick, since the query stays open.
func (s *Store) EachShortlist(ctx context.Context, run scout.RunID, visit func([]scout.ScoredJob)) error {
	return sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var entries, fits sql.RawBytes
		err := rows.Scan(&entries, &fits)
		visit(sqldb.WithFits(sqldb.UnpackShortlist(entries), fits))
		return err
	}, `SELECT entries, fits FROM shortlists WHERE run_id = ?`, run)
}

// Scored is what matching one chunk leaves.
type Scored struct {
	// Audiences are in order of job.
	Audiences []scout.Audience
	// Partials has, for each range of candidates, their best jobs of the chunk.
	Partials [][]byte
	Dead     []scout.DeadJob
}

// FinishScore stores a chunk's results.
func (s *Store) FinishScore(ctx context.Context, run scout.RunID, step scout.Step, scored Scored) error {
	return s.finishStep(ctx, run, step, func(tx *sqldb.DB) error {
		audiences := sqldb.NewBulk(ctx, tx, `INSERT INTO audiences (run_id, chunk_n, job, matched, best, fits)`, ``)
		for _, audience := range scored.Audiences {
			best, fits := sqldb.PackBest(audience.Best)
			audiences.Add(run, step.N, audience.Job, audience.Matched, best, fits)
		}
		if err := audiences.Flush(); err != nil {
			return err
		}
		partials := sqldb.NewBulk(ctx, tx, `INSERT INTO partial_shortlists (run_id, range_n, chunk_n, entries)`, ``)
		for n, partial := range scored.Partials {
			if len(partial) > 0 {
				partials.Add(run, n, step.N, partial)
			}
		}
		if err := partials.Flush(); err != nil {
			return err
		}
		dead := sqldb.NewBulk(ctx, tx, `INSERT INTO dead_jobs (run_id, job, cause)`, ``)
		for _, job := range scored.Dead {
			dead.Add(run, job.Job, job.Cause)
		}
		return dead.Flush()
	})
}

// EachPartial calls add with each chunk's partial shortlists for a range. The bytes last only for the call.
func (s *Store) EachPartial(ctx context.Context, run scout.RunID, n int, add func([]byte) error) error {
	return sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var partial sql.RawBytes
		if err := rows.Scan(&partial); err != nil {
			return err
		}
		return add(partial)
	}, `SELECT entries FROM partial_shortlists WHERE run_id = ? AND range_n = ?`, run, n)
}

// FinishRank stores a range's shortlists, which are in order of candidate, in place of its partial ones.
func (s *Store) FinishRank(ctx context.Context, run scout.RunID, step scout.Step, lists []scout.Shortlist) error {
	return s.finishStep(ctx, run, step, func(tx *sqldb.DB) error {
		insert := sqldb.NewBulk(ctx, tx, `INSERT INTO shortlists (run_id, candidate, entries, fits)`, ``)
		for _, shortlist := range lists {
			insert.Add(run, shortlist.Candidate, sqldb.PackShortlist(shortlist.Jobs), sqldb.PackFits(shortlist.Jobs))
		}
		if err := insert.Flush(); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM partial_shortlists WHERE run_id = ? AND range_n = ?`, run, step.N)
		return err
	})
}

// Shortlists returns those of the candidates' shortlists that are not empty.
func (s *Store) Shortlists(
	ctx context.Context, run scout.RunID, nums []scout.CandidateNum,
) (map[scout.CandidateNum][]scout.ScoredJob, error) {
	shortlists := make(map[scout.CandidateNum][]scout.ScoredJob, len(nums))
	return shortlists, sqldb.EachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			num           scout.CandidateNum
			entries, fits sql.RawBytes
		)
		err := rows.Scan(&num, &entries, &fits)
		shortlists[num] = sqldb.WithFits(sqldb.UnpackShortlist(entries), fits)
		return err
	}, `SELECT candidate, entries, fits FROM shortlists WHERE run_id = ? AND candidate IN (?)`, run, nums)
}

// Audience returns a job's audience. It is ErrNotFound for a job that was closed or dead.
func (s *Store) Audience(ctx context.Context, run scout.RunID, job scout.JobNum) (scout.Audience, error) {
	row := audienceRow{Job: job}
	err := s.db.GetContext(ctx, &row, selectAudiences+`AND job = ?`, run, job)
	return row.audience(), sqldb.NotFound(err, "audience")
}

const selectAudiences = `SELECT job, matched, best, fits FROM audiences WHERE run_id = ? `

type audienceRow struct {
	Job     scout.JobNum `db:"job"`
	Matched int          `db:"matched"`
	Best    []byte       `db:"best"`
	Fits    []byte       `db:"fits"`
}

func (r *audienceRow) audience() scout.Audience {
	return scout.Audience{Job: r.Job, Matched: r.Matched, Best: sqldb.UnpackBest(r.Best, r.Fits)}
}

// AudienceSize is how many candidates are eligible for a job.
type AudienceSize struct {
	Job     scout.JobNum `db:"job"`
	JobID   string       `db:"job_id"`
	Matched int          `db:"matched"`
}

// AudienceSizes returns every job that a run knew, closed ones too, in order of id.
func (s *Store) AudienceSizes(ctx context.Context, run *scout.Run) ([]AudienceSize, error) {
	var sizes []AudienceSize
	err := s.db.SelectContext(ctx, &sizes, `SELECT j.num AS job, j.id AS job_id, COALESCE(a.matched, 0) AS matched
		FROM jobs j
		JOIN job_versions v ON v.num = j.num AND v.revision <= ? AND v.until_revision > ?
		LEFT JOIN audiences a ON a.run_id = ? AND a.job = j.num
		ORDER BY j.id`, run.Revision, run.Revision, run.ID)
	return sizes, err
}
