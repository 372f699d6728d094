package runs

import (
	"context"
	"errors"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// DeadLetter is a job that a run left out, by the user's own id.
type DeadLetter struct {
	JobID string `json:"job_id"`
	Cause string `json:"cause"`
}

// LastVerdict returns the newest run that says which jobs are dead: a published one, or one that failed with some.
func (s *Store) LastVerdict(ctx context.Context) (*scout.Run, error) {
	runs, err := Query(ctx, s.db, `WHERE state = 'published' OR state = 'failed' AND dead_jobs > 0 ORDER BY id DESC LIMIT 1`)
	return sqldb.Only(runs, err, "finished run")
}

// DeadLetters returns a run's dead jobs, in order of id.
func (s *Store) DeadLetters(ctx context.Context, run scout.RunID) ([]DeadLetter, error) {
	var letters []DeadLetter
	err := sqldb.SelectIn(ctx, s.db, &letters, `SELECT j.id AS jobid, d.cause FROM dead_jobs d JOIN jobs j ON j.num = d.job WHERE d.run_id = ? ORDER BY j.id`, run)
	return letters, err
}

// ForgetRefusals makes the next run ask Solr again about the keywords that it refused. It does nothing
// while a run is running, since that run's chunks count on their answers staying.
func (s *Store) ForgetRefusals(ctx context.Context) (done bool, err error) {
	errRunRunning := errors.New("a run is running")
	err = s.db.InTx(ctx, func(tx *sqldb.DB) error {
		// No run asks about an older text revision again, and refusals are not carried over to a newer one.
		var latest int64
		if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(text_revision), 0) FROM keyword_sets`).Scan(&latest); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM keyword_sets WHERE text_revision = ? AND members IS NULL`, latest); err != nil {
			return err
		}
		// Checked last, so that a run frozen meanwhile undoes the deletion.
		if err := tx.GetContext(ctx, &done, `SELECT NOT EXISTS (SELECT 1 FROM runs WHERE state = 'running')`); err != nil || done {
			return err
		}
		return errRunRunning
	})
	if errors.Is(err, errRunRunning) {
		return false, nil
	}
	return done, err
}

// DeadCauses returns why those of some jobs that a run left out were so.
func (s *Store) DeadCauses(ctx context.Context, run scout.RunID, jobs []scout.JobNum) (map[scout.JobNum]string, error) {
	causes := map[scout.JobNum]string{}
	return causes, sqldb.EachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			job   scout.JobNum
			cause string
		)
		err := rows.Scan(&job, &cause)
		causes[job] = cause
		return err
	}, `SELECT job, cause FROM dead_jobs WHERE run_id = ? AND job IN (?)`, run, jobs)
}
