package runs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// finishStep commits a step's results together with the row that marks it done. If an earlier or
// concurrent attempt got there first, it writes nothing.
func (s *Store) finishStep(ctx context.Context, run scout.RunID, step scout.Step, write func(*sqldb.DB) error) error {
	began, errDone := time.Now(), errors.New("already done")
	err := s.db.InTx(ctx, func(tx *sqldb.DB) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO run_steps (run_id, stage, n, started_at, ended_at, items, solr_ms, compute_ms, mysql_ms)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)`,
			run, string(step.Stage), step.N, step.StartedAt, began, step.Items, step.Solr.Milliseconds(), step.Compute.Milliseconds())
		if sqldb.IsMySQLError(err, sqldb.ErrDuplicateKey) {
			return errDone
		}
		if err != nil {
			return err
		}
		if err := write(tx); err != nil {
			return err
		}
		// Checked last, so that ending the run never waits for a long write.
		var state scout.RunState
		if err := tx.GetContext(ctx, &state, `SELECT state FROM runs WHERE id = ? FOR SHARE`, run); err != nil {
			return sqldb.NotFound(err, fmt.Sprintf("run %d", run))
		}
		if state != scout.RunRunning {
			return fmt.Errorf("run %d is %s: %w", run, state, ErrRunEnded)
		}
		_, err = tx.ExecContext(ctx, `UPDATE run_steps SET ended_at = ?, mysql_ms = ? WHERE run_id = ? AND stage = ? AND n = ?`,
			time.Now(), (step.MySQL + time.Since(began)).Milliseconds(), run, string(step.Stage), step.N)
		return err
	})
	if errors.Is(err, errDone) {
		return nil
	}
	return err
}

// Steps returns a run's finished steps.
func (s *Store) Steps(ctx context.Context, run scout.RunID) ([]scout.Step, error) {
	return s.querySteps(ctx, `WHERE run_id = ? ORDER BY stage, n`, run)
}

// Step returns one step, or ErrNotFound if it is not finished.
func (s *Store) Step(ctx context.Context, run scout.RunID, stage scout.Stage, n int) (scout.Step, error) {
	steps, err := s.querySteps(ctx, `WHERE run_id = ? AND stage = ? AND n = ?`, run, string(stage), n)
	if err != nil {
		return scout.Step{}, err
	}
	if len(steps) == 0 {
		return scout.Step{}, sqldb.ErrNotFound
	}
	return steps[0], nil
}

func (s *Store) querySteps(ctx context.Context, where string, args ...any) ([]scout.Step, error) {
	var steps []scout.Step
	err := sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var step scout.Step
		err := rows.Scan(&step.Stage, &step.N, &step.StartedAt, &step.EndedAt, &step.Items, &step.Solr, &step.Compute, &step.MySQL)
		steps = append(steps, step)
		return err
	}, `SELECT stage, n, started_at, ended_at, items, solr_ms * 1000000, compute_ms * 1000000, mysql_ms * 1000000 FROM run_steps `+where, args...)
	return steps, err
}

// Indexed describes the index that answers a run's keywords.
type Indexed struct {
	Candidates   int64
	TextRevision int64
	TextSum      int64
}

// FinishIndex records that Solr holds a run's candidates.
func (s *Store) FinishIndex(ctx context.Context, run scout.RunID, step scout.Step, indexed Indexed) error {
	return s.finishStep(ctx, run, step, func(tx *sqldb.DB) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET candidates = ?, text_revision = ?, text_sum = ? WHERE id = ?`,
			indexed.Candidates, indexed.TextRevision, indexed.TextSum, run)
		return err
	})
}
