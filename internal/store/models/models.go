// Package models stores the learnt models, and which of them is in force.
package models

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
)

// modelFormat is the version of a model's JSON.
const modelFormat = 1

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }

// Add stores a model that was learnt in a trial, or in none, and sets its ID. An equal one keeps the ID that it has.
func (s *Store) Add(ctx context.Context, model *scout.Model, trial int64, gain float64) error {
	model.ID = scout.NoModel
	body, err := json.Marshal(model)
	if err != nil {
		return err
	}
	digest := sha256.Sum256(body)
	// An insert that fails on a duplicate would use up a number.
	if _, err := s.db.ExecContext(ctx, `INSERT INTO models (learnt_at, trial, gain, format, body, digest)
		SELECT NOW(), ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM models WHERE trial = ? AND digest = ?)`,
		trial, gain, modelFormat, body, digest[:], trial, digest[:],
	); err != nil && !sqldb.IsMySQLError(err, sqldb.ErrDuplicateKey) {
		return err
	}
	return s.db.GetContext(ctx, &model.ID, `SELECT id FROM models WHERE trial = ? AND digest = ?`, trial, digest[:])
}

// Model returns one model, or nil for scout.NoModel.
func (s *Store) Model(ctx context.Context, id scout.ModelID) (model *scout.Model, err error) {
	if id == scout.NoModel {
		return model, nil
	}
	var row struct {
		Format int    `db:"format"`
		Body   []byte `db:"body"`
	}
	if err := s.db.GetContext(ctx, &row, `SELECT format, body FROM models WHERE id = ?`, id); err != nil {
		return nil, sqldb.NotFound(err, fmt.Sprint("model ", id))
	}
	if err := scout.CheckFormat(fmt.Sprint("model ", id), row.Format, modelFormat); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(row.Body, &model); err != nil {
		return nil, fmt.Errorf("model %d: %w", id, err)
	}
	model.ID = id
	return model, nil
}

// Entry describes a stored model.
type Entry struct {
	ID       scout.ModelID `db:"id" json:"id"`
	LearntAt time.Time     `db:"learnt_at" json:"learnt_at"`
	InTrial  bool          `db:"in_trial" json:"learnt_in_trial"`
	Gain     float64       `db:"gain" json:"gain"`
	InForce  bool          `db:"in_force" json:"in_force"`
}

// List returns all models, the latest first.
func (s *Store) List(ctx context.Context) ([]Entry, error) {
	return sqldb.Select[Entry](ctx, s.db,
		`SELECT id, learnt_at, trial <> 0 AS in_trial, gain, id = `+inForce+` AS in_force FROM models ORDER BY id DESC`)
}

// inForce selects the choice of the trial under way, or else that for real runs. No trial has an earlier one's number,
// so what a trial adopts ends with it.
const inForce = `COALESCE((SELECT a.model FROM adopted_models a, rollout r
	WHERE r.id = 1 AND a.trial IN (0, r.shadow) ORDER BY a.trial DESC LIMIT 1), 0)`

// InForce returns the model that a run frozen now would use.
func (s *Store) InForce(ctx context.Context) (id scout.ModelID, err error) {
	err = s.db.GetContext(ctx, &id, `SELECT `+inForce)
	return id, err
}

// Adopt puts a model, or scout.NoModel, in force for a trial or, if trial is 0, for real runs. It takes a revision,
// so that no earlier run is taken as up to date.
func (s *Store) Adopt(ctx context.Context, by audit.Staff, id scout.ModelID, trial int64) error {
	if _, err := s.Model(ctx, id); err != nil {
		return err
	}
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		const adopt = `REPLACE INTO adopted_models (trial, model, revision) VALUES (?, ?, ?)`
		if _, err := tx.ExecContext(ctx, adopt, trial, id, next); err != nil {
			return false, err
		}
		return true, audit.Add(ctx, tx, by, "use-model", scout.Subject{}, id.String())
	})
}
