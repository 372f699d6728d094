package runs

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// KeptRuns returns the published runs whose results are still stored, oldest first.
func (s *Store) KeptRuns(ctx context.Context) ([]*scout.Run, error) {
	return Query(ctx, s.db, `WHERE state = 'published' AND NOT pruned ORDER BY id`)
}

func Query(ctx context.Context, db *sqldb.DB, where string, args ...any) ([]*scout.Run, error) {
	var runs []*scout.Run
	err := sqldb.EachRow(ctx, db, func(rows *sqlx.Rows) error {
		var (
			run      scout.Run
			settings []byte
		)
		if err := rows.Scan(&run.ID, &run.WorkflowRunID, (*sqldb.DateColumn)(&run.Date), &run.FrozenAt, &run.Revision, &settings,
			&run.State, &run.Failure, (*sqldb.TimeColumn)(&run.EndedAt), &run.Candidates, &run.Jobs, &run.Chunks, &run.Ranges, &run.Pairs,
			&run.DeadJobs, &run.TextRevision, &run.TextSum, &run.Analysis, &run.Shadow); err != nil {
			return err
		}
		runs = append(runs, &run)
		return json.Unmarshal(settings, &run.Settings)
	}, `SELECT id, workflow_run_id, date, frozen_at, revision, settings, state, COALESCE(failure, ''), ended_at, candidates,
		jobs, COALESCE(chunks, 0), COALESCE(ranges, 0), pairs, dead_jobs, text_revision, text_sum, analysis, shadow FROM runs `+where, args...)
	return runs, err
}

// Run returns one run.
func (s *Store) Run(ctx context.Context, id scout.RunID) (*scout.Run, error) {
	runs, err := Query(ctx, s.db, `WHERE id = ?`, id)
	return sqldb.Only(runs, err, fmt.Sprintf("run %d", id))
}

// RunOfWorkflow returns the run that a Temporal execution froze.
func (s *Store) RunOfWorkflow(ctx context.Context, workflowRunID string) (*scout.Run, error) {
	runs, err := Query(ctx, s.db, `WHERE workflow_run_id = ?`, workflowRunID)
	return sqldb.Only(runs, err, "run of workflow "+workflowRunID)
}

// CurrentRun returns the run that exports read: the shadow trial's latest if it has one, and otherwise that of the views.
func (s *Store) CurrentRun(ctx context.Context) (*scout.Run, error) {
	runs, err := Query(ctx, s.db, `WHERE id = COALESCE((SELECT MAX(id) FROM runs WHERE state = 'published' AND shadow <> 0 AND `+inMode+`),
		(SELECT run_id FROM publication WHERE id = 1))`)
	return sqldb.Only(runs, err, "published run")
}

// PublishedRun returns the latest published run of a date, in the mode in force: shadow or real.
func (s *Store) PublishedRun(ctx context.Context, date scout.Date) (*scout.Run, error) {
	runs, err := Query(ctx, s.db, `WHERE state = 'published' AND NOT pruned AND date = ? AND `+inMode+` ORDER BY id DESC LIMIT 1`, date.String())
	return sqldb.Only(runs, err, fmt.Sprintf("published run of %s", date))
}

// LatestRun returns the latest run of a date, whatever its state.
func (s *Store) LatestRun(ctx context.Context, date scout.Date) (*scout.Run, error) {
	runs, err := Query(ctx, s.db, `WHERE date = ? AND `+inMode+` ORDER BY id DESC LIMIT 1`, date.String())
	return sqldb.Only(runs, err, fmt.Sprintf("run of %s", date))
}

// LastRun returns the latest published run of a date or of one before it.
func (s *Store) LastRun(ctx context.Context, date scout.Date) (*scout.Run, error) {
	runs, err := Query(ctx, s.db, `WHERE state = 'published' AND NOT pruned AND date <= ? AND `+inMode+` ORDER BY date DESC, id DESC LIMIT 1`, date.String())
	return sqldb.Only(runs, err, fmt.Sprintf("complete run up to %s", date))
}

// RecentRuns returns up to limit runs, newest first.
func (s *Store) RecentRuns(ctx context.Context, limit int) ([]*scout.Run, error) {
	return Query(ctx, s.db, `ORDER BY id DESC LIMIT ?`, limit)
}

// inMode selects the runs of the shadow trial under way, or the real ones if there is none.
const inMode = `shadow = (SELECT shadow FROM rollout WHERE id = 1)`

// RunsBefore returns up to limit published runs that came before one, newest first.
func (s *Store) RunsBefore(ctx context.Context, run scout.RunID, limit int) ([]*scout.Run, error) {
	return Query(ctx, s.db, `WHERE state = 'published' AND id < ? ORDER BY id DESC LIMIT ?`, run, limit)
}
