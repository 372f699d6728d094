package runs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/models"
	"scoutmail/internal/store/sqldb"
)

var (
	// ErrRunEnded reports work for a run that has failed or was cancelled.
	ErrRunEnded = errors.New("the run has ended")
	// ErrUnpublishable reports a run whose results must not be published.
	ErrUnpublishable = errors.New("the run cannot be published")
)

// deadPercent is the share of jobs that may be dead in a published run.
const deadPercent = 1

// Freeze starts a run at the current revision. Called again for the same workflow, it returns the same run.
func (s *Store) Freeze(
	ctx context.Context, workflowRunID string, date scout.Date, settings scout.MatchSettings, analysis string,
) (*scout.Run, error) {
	if run, err := s.RunOfWorkflow(ctx, workflowRunID); !errors.Is(err, sqldb.ErrNotFound) {
		return run, err
	}
	// The revision's lock keeps the stored part of the settings in step with the run's revision.
	err := s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		frozen, err := withStoredScoring(ctx, tx, settings)
		if err != nil {
			return false, err
		}
		encoded, err := json.Marshal(frozen)
		if err != nil {
			return false, err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO runs
			SET workflow_run_id = ?, date = ?, settings = ?, analysis = ?, format = ?, revision = ?,
				state = 'running', frozen_at = NOW(6), shadow = (SELECT shadow FROM rollout WHERE id = 1)`,
			workflowRunID, date.String(), string(encoded), analysis, resultFormat, next-1)
		return false, err
	})
	if err != nil && !sqldb.IsMySQLError(err, sqldb.ErrDuplicateKey) {
		return nil, err
	}
	return s.RunOfWorkflow(ctx, workflowRunID)
}

// withStoredScoring adds to settings the scoring that the database holds: the model in force, and the scoring of
// a running experiment's treatment.
func withStoredScoring(ctx context.Context, tx *sqldb.DB, settings scout.MatchSettings) (scout.MatchSettings, error) {
	var err error
	if settings.Model, err = models.New(tx).InForce(ctx); err != nil {
		return settings, err
	}
	e, err := experiments.New(tx).Running(ctx)
	if e != nil && e.Changes.Scoring != nil {
		settings.Treatment = &scout.TreatmentScoring{Split: e.Split, Scoring: *e.Changes.Scoring}
	}
	return settings, err
}

// Publish makes a run the current one, if every chunk and range is recorded as done. The views never show a
// shadow run.
func (s *Store) Publish(ctx context.Context, id scout.RunID) error {
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		run, err := queryOne(ctx, tx, fmt.Sprintf("run %d", id), `WHERE id = ? FOR UPDATE`, id)
		if err != nil || run.State == scout.RunPublished {
			return err
		}
		if run.State != scout.RunRunning {
			return fmt.Errorf("run %d is %s: %w", id, run.State, ErrRunEnded)
		}
		done, err := totalsOf(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := done.check(run); err != nil {
			return err
		}
		err = sqldb.ExecAll(ctx, tx,
			sqldb.Stmt(`UPDATE runs SET state = 'published', ended_at = NOW(6), pairs = ?, dead_jobs = ? WHERE id = ?`,
				done.Pairs, done.DeadJobs, id),
			// One match runs at a time, so an older one that never ended was terminated from outside.
			sqldb.Stmt(`UPDATE runs SET state = 'failed', ended_at = NOW(6), failure = ?
				WHERE state = 'running' AND id < ?`, scout.RunTerminated, id))
		if err != nil || run.Shadow != 0 {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE publication SET run_id = ? WHERE id = 1`, id)
		return err
	})
}

// totals adds up a run's finished steps.
type totals struct {
	Prepared int   `db:"prepared"`
	Chunks   int   `db:"chunks"`
	Ranges   int   `db:"ranges"`
	Pairs    int64 `db:"pairs"`
	DeadJobs int   `db:"dead_jobs"`
}

func totalsOf(ctx context.Context, tx *sqldb.DB, run scout.RunID) (done totals, err error) {
	err = tx.GetContext(ctx, &done, `SELECT
			COALESCE(SUM(stage = 'prepare'), 0) AS prepared,
			COALESCE(SUM(stage = 'score'), 0) AS chunks,
			COALESCE(SUM(stage = 'rank'), 0) AS ranges,
			COALESCE(SUM(IF(stage = 'score', items, 0)), 0) AS pairs,
			(SELECT COUNT(*) FROM dead_jobs WHERE run_id = ?) AS dead_jobs
		FROM run_steps WHERE run_id = ?`, run, run)
	return done, err
}

// check returns ErrUnpublishable unless the run is complete and few of its jobs are dead.
func (t totals) check(run *scout.Run) error {
	if t.Prepared == 0 || t.Chunks != run.Chunks || t.Ranges != run.Ranges {
		return fmt.Errorf("%w: %d of %d chunks and %d of %d ranges are done",
			ErrUnpublishable, t.Chunks, run.Chunks, t.Ranges, run.Ranges)
	}
	if t.DeadJobs*100 > run.Jobs*deadPercent {
		return fmt.Errorf("%w: %d of %d jobs are dead, which is over %d%%",
			ErrUnpublishable, t.DeadJobs, run.Jobs, deadPercent)
	}
	return nil
}

// Abandon ends a run that is still running, as failed or cancelled.
func (s *Store) Abandon(ctx context.Context, workflowRunID string, state scout.RunState, failure string) error {
	_, err := s.db.ExecContext(ctx, `UPDATE runs SET state = ?, failure = LEFT(?, 2000), ended_at = NOW(6),
		dead_jobs = (SELECT COUNT(*) FROM dead_jobs WHERE run_id = runs.id)
		WHERE workflow_run_id = ? AND state = 'running'`, string(state), failure, workflowRunID)
	return err
}
