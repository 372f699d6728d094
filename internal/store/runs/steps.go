package runs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// ErrSuperseded reports an attempt at a step whose place another has taken.
var ErrSuperseded = errors.New("another attempt has taken over the step")

type stepRow struct {
	Run       scout.RunID `db:"run_id"`
	Stage     scout.Stage `db:"stage"`
	N         int         `db:"n"`
	StartedAt time.Time   `db:"started_at"`
	EndedAt   time.Time   `db:"ended_at"`
	Items     int64       `db:"items"`
	SolrMS    int64       `db:"solr_ms"`
	ComputeMS int64       `db:"compute_ms"`
	MySQLMS   int64       `db:"mysql_ms"`
}

func (r *stepRow) step() scout.Step {
	return scout.Step{
		Stage: r.Stage, N: r.N, StartedAt: r.StartedAt, EndedAt: r.EndedAt, Items: r.Items,
		Spent: scout.Spent{
			Solr:    time.Duration(r.SolrMS) * time.Millisecond,
			Compute: time.Duration(r.ComputeMS) * time.Millisecond,
			MySQL:   time.Duration(r.MySQLMS) * time.Millisecond,
		},
	}
}

// finishStep commits a step's results together with the row that marks it done. If an earlier or
// concurrent attempt got there first, it writes nothing.
func (s *Store) finishStep(ctx context.Context, run scout.RunID, step scout.Step, write func(*sqldb.DB) error) error {
	if err := s.commitStep(ctx, run, step, write); !errors.Is(err, ErrSuperseded) {
		return err
	}
	return nil
}

// commitStep is finishStep, but gives ErrSuperseded if another attempt got there first.
func (s *Store) commitStep(ctx context.Context, run scout.RunID, step scout.Step, write func(*sqldb.DB) error) error {
	began := time.Now()
	row := stepRow{
		Run: run, Stage: step.Stage, N: step.N, StartedAt: step.StartedAt, EndedAt: began, Items: step.Items,
		SolrMS: step.Solr.Milliseconds(), ComputeMS: step.Compute.Milliseconds(),
	}
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		_, err := tx.NamedExecContext(ctx, `INSERT INTO run_steps
			(run_id, stage, n, started_at, ended_at, items, solr_ms, compute_ms, mysql_ms) VALUES
			(:run_id, :stage, :n, :started_at, :ended_at, :items, :solr_ms, :compute_ms, :mysql_ms)`, row)
		if sqldb.IsMySQLError(err, sqldb.ErrDuplicateKey) {
			return ErrSuperseded
		}
		if err != nil {
			return err
		}
		if err := write(tx); err != nil {
			return err
		}
		if err := checkRunning(ctx, tx, run); err != nil {
			return err
		}
		row.EndedAt = time.Now()
		row.MySQLMS = (step.MySQL + time.Since(began)).Milliseconds()
		_, err = tx.NamedExecContext(ctx, `UPDATE run_steps SET ended_at = :ended_at, mysql_ms = :mysql_ms
			WHERE run_id = :run_id AND stage = :stage AND n = :n`, row)
		return err
	})
}

// checkRunning comes last in a transaction, so that ending the run never waits for a long write.
func checkRunning(ctx context.Context, tx *sqldb.DB, run scout.RunID) error {
	var state scout.RunState
	if err := tx.GetContext(ctx, &state, `SELECT state FROM runs WHERE id = ? FOR SHARE`, run); err != nil {
		return sqldb.NotFound(err, fmt.Sprintf("run %d", run))
	}
	if state != scout.RunRunning {
		return fmt.Errorf("run %d is %s: %w", run, state, ErrRunEnded)
	}
	return nil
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
	var rows []stepRow
	err := s.db.SelectContext(ctx, &rows, `SELECT stage, n, started_at, ended_at, items, solr_ms, compute_ms, mysql_ms
		FROM run_steps `+where, args...)
	var steps []scout.Step
	for _, row := range rows {
		steps = append(steps, row.step())
	}
	return steps, err
}

// Indexed describes the index that answers a run's keywords.
type Indexed struct {
	Candidates   int64
	TextRevision int64
	TextSum      int64
}

// LastIndexedRevision returns the revision of the latest run that has put any candidate in Solr, or 0.
func (s *Store) LastIndexedRevision(ctx context.Context) (revision int64, err error) {
	err = s.db.GetContext(ctx, &revision, `SELECT COALESCE(MAX(revision), 0) FROM runs WHERE text_revision > 0`)
	return revision, err
}

// FinishIndex records that Solr holds a run's candidates.
func (s *Store) FinishIndex(ctx context.Context, run scout.RunID, step scout.Step, indexed Indexed) error {
	return s.finishStep(ctx, run, step, func(tx *sqldb.DB) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET candidates = ?, text_revision = ?, text_sum = ? WHERE id = ?`,
			indexed.Candidates, indexed.TextRevision, indexed.TextSum, run)
		return err
	})
}
