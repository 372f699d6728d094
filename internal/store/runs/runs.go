package runs

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// resultFormat is the version of the layout of a run's shortlists and audiences, which package sqldb packs.
const resultFormat = 1

// inMode selects the runs of the shadow trial under way, or the real ones if there is none.
const inMode = `shadow = (SELECT shadow FROM rollout WHERE id = 1)`

// isKept selects the published runs whose results are still stored.
const isKept = `state = 'published' AND NOT pruned`

type runRow struct {
	ID            scout.RunID      `db:"id"`
	WorkflowRunID string           `db:"workflow_run_id"`
	Date          sqldb.DateColumn `db:"date"`
	FrozenAt      time.Time        `db:"frozen_at"`
	Revision      int64            `db:"revision"`
	Settings      []byte           `db:"settings"`
	State         scout.RunState   `db:"state"`
	Failure       sql.NullString   `db:"failure"`
	EndedAt       sql.NullTime     `db:"ended_at"`
	Shadow        int64            `db:"shadow"`
	Candidates    int              `db:"candidates"`
	Jobs          int              `db:"jobs"`
	Chunks        sql.Null[int]    `db:"chunks"`
	Ranges        sql.Null[int]    `db:"ranges"`
	Pairs         int64            `db:"pairs"`
	DeadJobs      int              `db:"dead_jobs"`
	TextRevision  int64            `db:"text_revision"`
	TextSum       int64            `db:"text_sum"`
	Analysis      string           `db:"analysis"`
	Recipe        sql.Null[int64]  `db:"recipe"`
	Format        int              `db:"format"`
}

const selectRuns = `SELECT id, workflow_run_id, date, frozen_at, revision, settings, state, failure, ended_at, shadow,
	candidates, jobs, chunks, ranges, pairs, dead_jobs, text_revision, text_sum, analysis, recipe, format
	FROM runs `

// run refuses a run in a newer format. Every reader of a run's results gets the run first, so this covers them all.
func (r *runRow) run() (*scout.Run, error) {
	if err := scout.CheckFormat(fmt.Sprintf("run %d", r.ID), r.Format, resultFormat); err != nil {
		return nil, err
	}
	run := &scout.Run{
		ID: r.ID, WorkflowRunID: r.WorkflowRunID, Date: scout.Date(r.Date), FrozenAt: r.FrozenAt, Revision: r.Revision,
		State: r.State, Failure: r.Failure.String, EndedAt: r.EndedAt.Time, Shadow: r.Shadow,
		Candidates: r.Candidates, Jobs: r.Jobs, Chunks: r.Chunks.V, Ranges: r.Ranges.V,
		Pairs: r.Pairs, DeadJobs: r.DeadJobs,
		TextRevision: r.TextRevision, TextSum: r.TextSum, Analysis: r.Analysis, Recipe: scout.Opt[int64](r.Recipe),
	}
	return run, json.Unmarshal(r.Settings, &run.Settings)
}

// Query returns the runs that the end of a SELECT statement picks, such as a WHERE clause.
func Query(ctx context.Context, db *sqldb.DB, where string, args ...any) ([]*scout.Run, error) {
	var rows []runRow
	if err := db.SelectContext(ctx, &rows, selectRuns+where, args...); err != nil {
		return nil, err
	}
	var runs []*scout.Run
	for _, row := range rows {
		run, err := row.run()
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// queryOne returns the first run of a query. If there is none, it returns an ErrNotFound that names what.
func queryOne(ctx context.Context, db *sqldb.DB, what, where string, args ...any) (*scout.Run, error) {
	runs, err := Query(ctx, db, where, args...)
	return sqldb.Only(runs, err, what)
}

// Run returns one run.
func (s *Store) Run(ctx context.Context, id scout.RunID) (*scout.Run, error) {
	return queryOne(ctx, s.db, fmt.Sprintf("run %d", id), `WHERE id = ?`, id)
}

// RunOfWorkflow returns the run that a Temporal execution froze.
func (s *Store) RunOfWorkflow(ctx context.Context, workflowRunID string) (*scout.Run, error) {
	return queryOne(ctx, s.db, "run of workflow "+workflowRunID, `WHERE workflow_run_id = ?`, workflowRunID)
}

// CurrentRun returns the run that exports read. That is the shadow trial's latest if it has one, and otherwise
// the run that the views show.
func (s *Store) CurrentRun(ctx context.Context) (*scout.Run, error) {
	return queryOne(ctx, s.db, "published run", `WHERE id = COALESCE(
		(SELECT MAX(id) FROM runs WHERE state = 'published' AND shadow <> 0 AND `+inMode+`),
		(SELECT run_id FROM publication WHERE id = 1))`)
}

// PublishedRun returns the latest published run of a date, in the mode in force: shadow or real.
func (s *Store) PublishedRun(ctx context.Context, date scout.Date) (*scout.Run, error) {
	return queryOne(ctx, s.db, "published run of "+date.String(),
		`WHERE `+isKept+` AND date = ? AND `+inMode+` ORDER BY id DESC LIMIT 1`, date.String())
}

// LatestRun returns the latest run of a date, whatever its state.
func (s *Store) LatestRun(ctx context.Context, date scout.Date) (*scout.Run, error) {
	return queryOne(ctx, s.db, "run of "+date.String(),
		`WHERE date = ? AND `+inMode+` ORDER BY id DESC LIMIT 1`, date.String())
}

// LastRun returns the latest published run of a date or of one before it.
func (s *Store) LastRun(ctx context.Context, date scout.Date) (*scout.Run, error) {
	return queryOne(ctx, s.db, "complete run up to "+date.String(),
		`WHERE `+isKept+` AND date <= ? AND `+inMode+` ORDER BY date DESC, id DESC LIMIT 1`, date.String())
}

// KeptRuns returns the published runs whose results are still stored, oldest first.
func (s *Store) KeptRuns(ctx context.Context) ([]*scout.Run, error) {
	return Query(ctx, s.db, `WHERE `+isKept+` ORDER BY id`)
}

// RecentRuns returns up to limit runs, newest first.
func (s *Store) RecentRuns(ctx context.Context, limit int) ([]*scout.Run, error) {
	return Query(ctx, s.db, `ORDER BY id DESC LIMIT ?`, limit)
}

// RunsBefore returns up to limit published runs that came before one, newest first.
func (s *Store) RunsBefore(ctx context.Context, run scout.RunID, limit int) ([]*scout.Run, error) {
	return Query(ctx, s.db, `WHERE state = 'published' AND id < ? ORDER BY id DESC LIMIT ?`, run, limit)
}
