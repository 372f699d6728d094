package runs

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// DeadLetter is a job that a run left out, by the user's own id.
type DeadLetter struct {
	JobID string `json:"job_id" db:"job_id"`
	Cause string `json:"cause" db:"cause"`
}

// LastVerdict returns the newest run that says which jobs are dead: a published one, or one that failed with some.
func (s *Store) LastVerdict(ctx context.Context) (*scout.Run, error) {
	return queryOne(ctx, s.db, "finished run",
		`WHERE state = 'published' OR state = 'failed' AND dead_jobs > 0 ORDER BY id DESC LIMIT 1`)
}

// DeadLetters returns a run's dead jobs, in order of id.
func (s *Store) DeadLetters(ctx context.Context, run scout.RunID) ([]DeadLetter, error) {
	var letters []DeadLetter
	err := sqldb.SelectIn(ctx, s.db, &letters, `SELECT j.id AS job_id, d.cause
		FROM dead_jobs d JOIN jobs j ON j.num = d.job WHERE d.run_id = ? ORDER BY j.id`, run)
	return letters, err
}

// DeadJobs returns the numbers of a run's dead jobs.
func (s *Store) DeadJobs(ctx context.Context, run scout.RunID) (*roaring.Bitmap, error) {
	nums, err := sqldb.Select[scout.JobNum](ctx, s.db, `SELECT job FROM dead_jobs WHERE run_id = ?`, run)
	return roaring.BitmapOf(nums...), err
}

// ForgetRefusals makes the next run ask Solr again about the keywords that it refused. It does nothing
// while a run is running, since that run's chunks count on their answers staying.
func (s *Store) ForgetRefusals(ctx context.Context) (done bool, err error) {
	errRunRunning := errors.New("a run is running")
	err = s.db.InTx(ctx, func(tx *sqldb.DB) error {
		// An older text revision comes back if those with the newest texts leave.
		_, err := tx.ExecContext(ctx, `DELETE FROM keyword_sets WHERE members IS NULL`)
		if err != nil {
			return err
		}
		// Checked last, so that a run frozen meanwhile undoes the deletion.
		err = tx.GetContext(ctx, &done, `SELECT NOT EXISTS (SELECT 1 FROM runs WHERE state = 'running')`)
		if err != nil || done {
			return err
		}
		return errRunRunning
	})
	if errors.Is(err, errRunRunning) {
		return false, nil
	}
	return done, err
}

// DeadCauses returns the cause for each of the jobs that a run left out.
func (s *Store) DeadCauses(ctx context.Context, run scout.RunID, jobs []scout.JobNum) (map[scout.JobNum]string, error) {
	var rows []struct {
		Job   scout.JobNum `db:"job"`
		Cause string       `db:"cause"`
	}
	err := sqldb.SelectIn(ctx, s.db, &rows, `SELECT job, cause FROM dead_jobs WHERE run_id = ? AND job IN (?)`,
		run, jobs)
	causes := map[scout.JobNum]string{}
	for _, row := range rows {
		causes[row.Job] = row.Cause
	}
	return causes, err
}
