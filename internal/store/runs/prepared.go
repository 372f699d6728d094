package runs

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// PoolRewrites counts the times that any stored pool has changed.
func (s *Store) PoolRewrites(ctx context.Context) (rewrites int64, err error) {
	err = s.db.GetContext(ctx, &rewrites, `SELECT rewrites FROM installation WHERE id = 1`)
	return rewrites, err
}

// The kinds of run_parts.
const (
	PartPool      = "pool"
	partChunk     = "chunk"
	partAudiences = "audiences"
)

// Prepared is a run's input, built and encoded.
type Prepared struct {
	// Shard encodes one shard of the pool. Each is stored before the next is asked for.
	Shard func(n int) ([]byte, error)
	// Chunks list the jobs. The run has each of them once for every shard.
	Chunks               [][]byte
	Jobs, Shards, Ranges int
	// Recipe is the one by which all its records have been compiled.
	Recipe int64
}

// FinishPrepare stores a run's input.
func (s *Store) FinishPrepare(ctx context.Context, run scout.RunID, step scout.Step, prepared Prepared) error {
	return s.finishStep(ctx, run, step, func(tx *sqldb.DB) error {
		insert := NewPartsInsert(ctx, tx)
		for n, chunk := range prepared.Chunks {
			AddPart(insert, run, partChunk, n, chunk)
		}
		for n := range prepared.Shards {
			shard, err := prepared.Shard(n)
			if err != nil {
				return err
			}
			AddPart(insert, run, PartPool, n, shard)
		}
		if err := insert.Flush(); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE runs SET jobs = ?, chunks = ?, ranges = ?, recipe = ? WHERE id = ?`,
			prepared.Jobs, len(prepared.Chunks)*prepared.Shards, prepared.Ranges, prepared.Recipe, run)
		return err
	})
}

// NewPartsInsert returns the insert that AddPart adds to.
func NewPartsInsert(ctx context.Context, tx *sqldb.DB) *sqldb.Bulk {
	return sqldb.NewBulk(ctx, tx, `INSERT INTO run_parts (run_id, kind, n, piece, data)`, ``)
}

// AddPart adds one part of a run, in pieces that each fit in a statement.
func AddPart(insert *sqldb.Bulk, run scout.RunID, kind string, n int, data []byte) {
	for i, piece := range slices.Collect(slices.Chunk(data, sqldb.StatementBytes)) {
		insert.Add(run, kind, n, i, piece)
	}
}

// Pool returns one encoded shard of a run's pool.
func (s *Store) Pool(ctx context.Context, run scout.RunID, shard int) ([]byte, error) {
	return s.part(ctx, run, PartPool, shard)
}

// Chunk returns one of a run's encoded chunks.
func (s *Store) Chunk(ctx context.Context, run scout.RunID, n int) ([]byte, error) {
	return s.part(ctx, run, partChunk, n)
}

func (s *Store) part(ctx context.Context, run scout.RunID, kind string, n int) ([]byte, error) {
	var data []byte
	err := sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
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
		err = fmt.Errorf("%s %d of run %d: %w", kind, n, run, sqldb.ErrNotFound)
	}
	return data, err
}
