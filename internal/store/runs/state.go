package runs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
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
func (s *Store) Freeze(ctx context.Context, workflowRunID string, date scout.Date, settings scout.MatchSettings, analysis string) (*scout.Run, error) {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	if run, err := s.RunOfWorkflow(ctx, workflowRunID); !errors.Is(err, sqldb.ErrNotFound) {
		return run, err
	}
	_, err = s.db.ExecContext(ctx, `INSERT INTO runs (workflow_run_id, date, frozen_at, revision, settings, state, analysis, shadow)
		VALUES (?, ?, NOW(6), (SELECT current FROM revisions WHERE id = 1), ?, 'running', ?, (SELECT shadow FROM rollout WHERE id = 1))`,
		workflowRunID, date.String(), string(encoded), analysis)
	if err != nil && !sqldb.IsMySQLError(err, sqldb.ErrDuplicateKey) {
		return nil, err
	}
	return s.RunOfWorkflow(ctx, workflowRunID)
}

// Publish makes a run the current one, if every chunk and range is recorded as done. The views never show a shadow run.
func (s *Store) Publish(ctx context.Context, id scout.RunID) error {
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		runs, err := Query(ctx, tx, `WHERE id = ? FOR UPDATE`, id)
		run, err := sqldb.Only(runs, err, fmt.Sprintf("run %d", id))
		if err != nil || run.State == scout.RunPublished {
			return err
		}
		if run.State != scout.RunRunning {
			return fmt.Errorf("run %d is %s: %w", id, run.State, ErrRunEnded)
		}
		if err := total(ctx, tx, run); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE runs SET state = 'published', ended_at = NOW(6), pairs = ?, dead_jobs = ? WHERE id = ?`,
			run.Pairs, run.DeadJobs, id); err != nil {
			return err
		}
		// One match runs at a time, so an older one that never ended was terminated from outside.
		if _, err := tx.ExecContext(ctx, `UPDATE runs SET state = 'failed', ended_at = NOW(6), failure = 'its workflow was terminated'
			WHERE state = 'running' AND id < ?`, id); err != nil || run.Shadow != 0 {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE publication SET run_id = ? WHERE id = 1`, id)
		return err
	})
}

// total fills in a run's sums, and checks that it is fit to publish.
func total(ctx context.Context, tx *sqldb.DB, run *scout.Run) error {
	var prepared, chunks, ranges int
	err := tx.QueryRowContext(ctx, `SELECT COALESCE(SUM(stage = 'prepare'), 0), COALESCE(SUM(stage = 'score'), 0),
		COALESCE(SUM(stage = 'rank'), 0), COALESCE(SUM(IF(stage = 'score', items, 0)), 0),
		(SELECT COUNT(*) FROM dead_jobs WHERE run_id = ?) FROM run_steps WHERE run_id = ?`, run.ID, run.ID).
		Scan(&prepared, &chunks, &ranges, &run.Pairs, &run.DeadJobs)
	switch {
	case err != nil:
		return err
	case prepared == 0 || chunks != run.Chunks || ranges != run.Ranges:
		return fmt.Errorf("%w: %d of %d chunks and %d of %d ranges are done", ErrUnpublishable, chunks, run.Chunks, ranges, run.Ranges)
	case run.DeadJobs*100 > run.Jobs*deadPercent:
		return fmt.Errorf("%w: %d of %d jobs are dead, which is over %d%%", ErrUnpublishable, run.DeadJobs, run.Jobs, deadPercent)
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
