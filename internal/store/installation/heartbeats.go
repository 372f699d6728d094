package installation

import (
	"context"
	"encoding/json"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/store/sqldb"
)

// maxName is the size of its column.
const maxName = 255

// Heartbeat is what a worker last said of itself.
type Heartbeat struct {
	// ID is the one that the worker has entered with, and Name is the host and the process id.
	ID   string `db:"id"`
	Name string `db:"name"`
	// Step is the last heavy activity that it began.
	Step      string `db:"step"`
	MemoryMiB int    `db:"memory_mib"`
	// Age is by MySQL's clock, so the hosts' clocks need not agree. SaveHeartbeat ignores it.
	Age      time.Duration   `db:"age"`
	Problems []reason.Reason `db:"-"`
}

// SaveHeartbeat replaces a worker's heartbeat.
func (s *Store) SaveHeartbeat(ctx context.Context, beat Heartbeat) error {
	var problems []reason.Encoded
	for _, problem := range beat.Problems {
		problems = append(problems, problem.Encode())
	}
	encoded, err := json.Marshal(problems)
	if err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, s.db, `INSERT INTO processes (id, name, seen_at, step, memory_mib, problems)
		VALUES (?, ?, NOW(6), ?, ?, ?) AS new ON DUPLICATE KEY UPDATE
		name = new.name, seen_at = new.seen_at, step = new.step, memory_mib = new.memory_mib, problems = new.problems`,
		beat.ID, sqldb.Clip(beat.Name, maxName), beat.Step, beat.MemoryMiB, string(encoded))
}

// ClearHeartbeat is for a worker that stops in good order.
func (s *Store) ClearHeartbeat(ctx context.Context, id string) error {
	return sqldb.ExecIn(ctx, s.db, `UPDATE processes SET seen_at = NULL WHERE id = ?`, id)
}

// Heartbeats returns them all, newest first.
func (s *Store) Heartbeats(ctx context.Context) ([]Heartbeat, error) {
	type row struct {
		Heartbeat
		Encoded []byte `db:"problems"`
	}
	rows, err := sqldb.Select[row](ctx, s.db, `SELECT id, name, step, memory_mib, problems,
		TIMESTAMPDIFF(MICROSECOND, seen_at, NOW(6)) * 1000 AS age
		FROM processes WHERE seen_at IS NOT NULL ORDER BY seen_at DESC`)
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
