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
	// Partials has, for each range of candidates from FirstRange, their best jobs of the chunk.
	Partials   [][]byte
	FirstRange int
	Dead       []scout.DeadJob
	// PartialAudiences replaces Audiences in a run that has several shards.
	PartialAudiences []byte
}

// FinishScore stores a chunk's results.
func (s *Store) FinishScore(ctx context.Context, run scout.RunID, step scout.Step, scored Scored) error {
	return s.finishStep(ctx, run, step, func(tx *sqldb.DB) error {
		if err := insertAudiences(ctx, tx, run, step.N, scored.Audiences); err != nil {
			return err
		}
		if err := insertPieces(ctx, tx, run, piecesOf(partAudiences, step.N, scored.PartialAudiences)); err != nil {
			return err
		}
		partials := sqldb.NewBulk(ctx, tx, `INSERT INTO partial_shortlists (run_id, range_n, chunk_n, entries)`, ``)
		for n, partial := range scored.Partials {
			if len(partial) > 0 {
				partials.Add(run, scored.FirstRange+n, step.N, partial)
			}
		}
		if err := partials.Flush(); err != nil {
			return err
		}
		// A job dies in every shard.
		dead := sqldb.NewBulk(ctx, tx, `INSERT INTO dead_jobs (run_id, job, cause)`,
			`ON DUPLICATE KEY UPDATE job = job`)
		for _, job := range scored.Dead {
			dead.Add(run, job.Job, job.Cause)
		}
		return dead.Flush()
	})
}

func insertAudiences(ctx context.Context, tx *sqldb.DB, run scout.RunID, chunk int, audiences []scout.Audience) error {
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO audiences (run_id, chunk_n, job, matched, best, fits)`, ``)
	for _, audience := range audiences {
		best, fits := sqldb.PackBest(audience.Best)
		insert.Add(run, chunk, audience.Job, audience.Matched, best, fits)
	}
	return insert.Flush()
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

// PartialAudiences returns a chunk's. It is ErrNotFound once they have been merged.
func (s *Store) PartialAudiences(ctx context.Context, run scout.RunID, chunk int) ([]byte, error) {
	return s.part(ctx, run, partAudiences, chunk)
}

// Merged is the audiences of some jobs, from the chunks that matched those jobs against each shard.
type Merged struct {
	Chunks    []int
	Audiences []scout.Audience
}

// FinishRank stores a range's shortlists, which are in order of candidate, and any audiences that it has merged, in
// place of the partial ones.
func (s *Store) FinishRank(
	ctx context.Context, run scout.RunID, step scout.Step, lists []scout.Shortlist, merged ...Merged,
) error {
	return s.finishStep(ctx, run, step, func(tx *sqldb.DB) error {
		for _, m := range merged {
			if err := insertAudiences(ctx, tx, run, m.Chunks[0], m.Audiences); err != nil {
				return err
			}
			const partials = `DELETE FROM run_parts WHERE run_id = ? AND kind = ? AND n IN (?)`
			if err := sqldb.ExecIn(ctx, tx, partials, run, partAudiences, m.Chunks); err != nil {
				return err
			}
		}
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
