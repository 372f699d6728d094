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
	partPool      = "pool"
	partChunk     = "chunk"
	partAudiences = "audiences"
)

// piece is a row of run_parts. A part is cut into pieces that each fit in a statement.
type piece struct {
	kind    string
	part, n int
	data    []byte
}

func piecesOf(kind string, part int, data []byte) (pieces []piece) {
	for some := range slices.Chunk(data, sqldb.StatementBytes) {
		pieces = append(pieces, piece{kind, part, len(pieces), some})
	}
	return pieces
}

func insertPieces(ctx context.Context, tx *sqldb.DB, run scout.RunID, pieces []piece) error {
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO run_parts (run_id, kind, n, piece, data)`, ``)
	for _, p := range pieces {
		insert.Add(run, p.kind, p.part, p.n, p.data)
	}
	return insert.Flush()
}

// RewritePool replaces one encoded shard of a run's pool, in a transaction.
func (s *Store) RewritePool(ctx context.Context, run scout.RunID, shard int, data []byte) error {
	const old = `DELETE FROM run_parts WHERE run_id = ? AND kind = ? AND n = ?`
	if err := sqldb.ExecIn(ctx, s.db, old, run, partPool, shard); err != nil {
		return err
	}
	if err := insertPieces(ctx, s.db, run, piecesOf(partPool, shard, data)); err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, s.db, `UPDATE installation SET rewrites = rewrites + 1 WHERE id = 1`)
}

// Pool returns one encoded shard of a run's pool.
func (s *Store) Pool(ctx context.Context, run scout.RunID, shard int) ([]byte, error) {
	return s.part(ctx, run, partPool, shard)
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
