// Package workers stores the workers' heartbeats.
package workers

import (
	"context"
	"encoding/json"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/store/sqldb"
)

// maxName is the size of its column.
const maxName = 255

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }

// Heartbeat is what a worker last said of itself.
type Heartbeat struct {
	// ID is random, and Name is the host and the process id.
	ID   string `db:"id"`
	Name string `db:"name"`
	// Step is the last heavy activity that it began.
	Step      string `db:"step"`
	MemoryMiB int    `db:"memory_mib"`
	// Age is by MySQL's clock, so the hosts' clocks need not agree. Save ignores it.
	Age      time.Duration   `db:"age"`
	Problems []reason.Reason `db:"-"`
}

// Save replaces a worker's heartbeat.
func (s *Store) Save(ctx context.Context, beat Heartbeat) error {
	var problems []reason.Encoded
	for _, problem := range beat.Problems {
		problems = append(problems, problem.Encode())
	}
	encoded, err := json.Marshal(problems)
	if err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, s.db, `REPLACE INTO workers
		SET id = ?, name = ?, seen_at = NOW(6), step = ?, memory_mib = ?, problems = ?`,
		beat.ID, sqldb.Clip(beat.Name, maxName), beat.Step, beat.MemoryMiB, string(encoded))
}

// Remove deletes the heartbeat of a worker that stops in good order.
func (s *Store) Remove(ctx context.Context, id string) error {
	return sqldb.ExecIn(ctx, s.db, `DELETE FROM workers WHERE id = ?`, id)
}

// Prune deletes the heartbeats that are older than age.
func (s *Store) Prune(ctx context.Context, age time.Duration) error {
	return sqldb.ExecIn(ctx, s.db, `DELETE FROM workers WHERE seen_at < NOW(6) - INTERVAL ? SECOND`, age.Seconds())
}

// Heartbeats returns them all, newest first.
func (s *Store) Heartbeats(ctx context.Context) ([]Heartbeat, error) {
	type row struct {
		Heartbeat
		Encoded []byte `db:"problems"`
	}
	rows, err := sqldb.Select[row](ctx, s.db, `SELECT id, name, step, memory_mib, problems,
		TIMESTAMPDIFF(MICROSECOND, seen_at, NOW(6)) * 1000 AS age FROM workers ORDER BY seen_at DESC`)
	if err != nil {
		return nil, err
	}
	beats := make([]Heartbeat, len(rows))
	for i, r := range rows {
		var problems []reason.Encoded
		if err := json.Unmarshal(r.Encoded, &problems); err != nil {
			return nil, err
		}
		for _, problem := range problems {
			r.Problems = append(r.Problems, problem.Decode())
		}
		beats[i] = r.Heartbeat
	}
	return beats, nil
}
