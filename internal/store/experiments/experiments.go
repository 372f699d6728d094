// Package experiments stores experiments, who took part in them, and the sums behind their reports.
package experiments

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }

// visible selects the real experiments, and those of the shadow trial under way.
const visible = `trial IN (0, (SELECT shadow FROM rollout WHERE id = 1))`

type experimentRow struct {
	ID        int64              `db:"id"`
	Trial     int64              `db:"trial"`
	Name      string             `db:"name"`
	Share     scout.Share        `db:"share"`
	Measure   scout.ResponseKind `db:"measure"`
	Settings  []byte             `db:"settings"`
	Changes   []byte             `db:"changes"`
	StartedAt time.Time          `db:"started_at"`
	Revision  int64              `db:"started_revision"`
	StoppedAt sql.NullTime       `db:"stopped_at"`
}

// query returns the experiments that meet a condition, the latest first.
func (s *Store) query(ctx context.Context, condition string, args ...any) ([]*scout.Experiment, error) {
	rows, err := sqldb.Select[experimentRow](ctx, s.db, `SELECT id, trial, name, share, measure, settings, changes,
		started_at, started_revision, stopped_at FROM experiments WHERE `+condition+` ORDER BY id DESC`, args...)
	found := make([]*scout.Experiment, len(rows))
	for i, r := range rows {
		e := &scout.Experiment{
			ID: r.ID, Split: scout.Split{Name: r.Name, Share: r.Share}, Measure: r.Measure, Trial: r.Trial,
			StartedAt: r.StartedAt, StoppedAt: r.StoppedAt.Time, Revision: r.Revision,
		}
		found[i] = e
		err = errors.Join(err, json.Unmarshal(r.Settings, &e.Settings), json.Unmarshal(r.Changes, &e.Changes))
	}
	return found, err
}

// latest returns the latest experiment that meets a condition, or nil.
func (s *Store) latest(ctx context.Context, condition string, args ...any) (*scout.Experiment, error) {
	found, err := s.query(ctx, condition, args...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// List returns all experiments, the latest first.
func (s *Store) List(ctx context.Context) ([]*scout.Experiment, error) { return s.query(ctx, visible) }

// Named returns one experiment.
func (s *Store) Named(ctx context.Context, name string) (*scout.Experiment, error) {
	found, err := s.query(ctx, visible+` AND name = ?`, name)
	return sqldb.Only(found, err, fmt.Sprintf("experiment %q", name))
}

// Running returns the experiment that has not been stopped, or nil.
func (s *Store) Running(ctx context.Context) (*scout.Experiment, error) {
	return s.latest(ctx, visible+` AND stopped_at IS NULL`)
}

// Start begins an experiment, unless the same one is running already. Only one runs at a time, since two would
// each change what the other measures. It takes a revision, so that the next slot matches anew.
func (s *Store) Start(ctx context.Context, by audit.Staff, e scout.Experiment) error {
	e.Measure = cmp.Or(e.Measure, scout.Apply)
	settings, settingsErr := json.Marshal(append([]string{}, e.Settings...))
	changes, changesErr := json.Marshal(e.Changes)
	if err := errors.Join(e.Check(), settingsErr, changesErr); err != nil {
		return err
	}
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		other, err := New(tx).latest(ctx, visible+` AND (stopped_at IS NULL OR name = ?)`, e.Name)
		switch {
		case err != nil:
			return false, err
		case other == nil:
		case other.Stopped():
			return false, fmt.Errorf("an earlier experiment is named %s; choose another name", e.Name)
		case other.Repeats(&e):
			return false, nil
		default:
			return false, fmt.Errorf("experiment %s is running, and only one can run at a time; "+
				"`scoutmail experiment stop %[1]s` ends it", other.Name)
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO experiments
			SET trial = (SELECT shadow FROM rollout WHERE id = 1), name = ?, share = ?, measure = ?,
				settings = ?, changes = ?, started_at = NOW(6), started_revision = ?`,
			e.Name, e.Share, string(e.Measure), string(settings), string(changes), next); err != nil {
			return false, err
		}
		object := strings.Join(append([]string{e.Name, e.Share.String()}, e.Settings...), " ")
		return true, audit.Add(ctx, tx, by, "start-experiment", scout.Subject{}, object)
	})
}

// Stop ends an experiment for the slots that have no plan yet, or returns scout.ErrUnchanged. It takes a revision too.
func (s *Store) Stop(ctx context.Context, by audit.Staff, name string) error {
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		e, err := New(tx).Named(ctx, name)
		if err != nil || e.Stopped() {
			return false, cmp.Or(err, scout.ErrUnchanged)
		}
		const stop = `UPDATE experiments SET stopped_at = NOW(6), stopped_revision = ? WHERE id = ?`
		if _, err := tx.ExecContext(ctx, stop, next, e.ID); err != nil {
			return false, err
		}
		return true, audit.Add(ctx, tx, by, "stop-experiment", scout.Subject{}, name)
	})
}
