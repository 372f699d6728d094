package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// The kinds of run_parts.
const (
	partPool  = "pool"
	partChunk = "chunk"
)

// Prepared is a run's input, compiled and encoded.
type Prepared struct {
	Pool   []byte
	Chunks [][]byte
	Jobs   int
	Ranges int
}

// FinishPrepare stores a run's compiled input.
func (s *Store) FinishPrepare(ctx context.Context, run scout.RunID, step scout.Step, prepared Prepared) error {
	return s.finishStep(ctx, run, step, func(tx *sqlx.Tx) error {
		insert := newPartsInsert(ctx, tx)
		for n, chunk := range prepared.Chunks {
			addPart(insert, run, partChunk, n, chunk)
		}
		addPart(insert, run, partPool, 0, prepared.Pool)
		if err := insert.flush(); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE runs SET jobs = ?, chunks = ?, ranges = ? WHERE id = ?`,
			prepared.Jobs, len(prepared.Chunks), prepared.Ranges, run)
		return err
	})
}

func newPartsInsert(ctx context.Context, tx *sqlx.Tx) *bulk {
	return newBulk(ctx, tx, `INSERT INTO run_parts (run_id, kind, n, piece, data)`, ``)
}

func addPart(insert *bulk, run scout.RunID, kind string, n int, data []byte) {
	for i, piece := range slices.Collect(slices.Chunk(data, statementBytes)) {
		insert.add(run, kind, n, i, piece)
	}
}

// Pool returns a run's encoded pool.
func (s *Store) Pool(ctx context.Context, run scout.RunID) ([]byte, error) {
	return s.part(ctx, run, partPool, 0)
}

// Chunk returns one of a run's encoded chunks.
func (s *Store) Chunk(ctx context.Context, run scout.RunID, n int) ([]byte, error) {
	return s.part(ctx, run, partChunk, n)
}

func (s *Store) part(ctx context.Context, run scout.RunID, kind string, n int) ([]byte, error) {
	var data []byte
	err := eachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			last  int
			piece sql.RawBytes
		)
		err := rows.Scan(&last, &piece)
		if data == nil {
			data = make([]byte, 0, (last+1)*len(piece))
		}
		data = append(data, piece...)
		return err
	}, `SELECT (SELECT MAX(piece) FROM run_parts WHERE run_id = ? AND kind = ? AND n = ?), data
		FROM run_parts WHERE run_id = ? AND kind = ? AND n = ? ORDER BY piece`, run, kind, n, run, kind, n)
	if err == nil && data == nil {
		err = fmt.Errorf("%s %d of run %d: %w", kind, n, run, ErrNotFound)
	}
	return data, err
}
