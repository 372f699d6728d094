package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// piecesPerStep bounds one transaction, since a large run's pool is gigabytes.
const piecesPerStep = 8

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

// FinishPrepare stores a run's input, in several transactions at a time, and then marks the step as done. An
// interrupted attempt leaves rows, which the next one deletes.
func (s *Store) FinishPrepare(ctx context.Context, run scout.RunID, step scout.Step, prepared Prepared) error {
	began, w := time.Now(), &inputWriter{db: s.db, run: run}
	if err := w.begin(ctx); err != nil {
		return err
	}
	var chunks []piece
	for n, chunk := range prepared.Chunks {
		chunks = append(chunks, piecesOf(partChunk, n, chunk)...)
	}
	if err := w.write(ctx, chunks); err != nil {
		return err
	}
	for n := range prepared.Shards {
		shard, err := prepared.Shard(n)
		if err != nil {
			return err
		}
		if err := w.write(ctx, piecesOf(partPool, n, shard)); err != nil {
			return err
		}
	}
	step.MySQL += time.Since(began)
	return s.commitStep(ctx, run, step, func(tx *sqldb.DB) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET jobs = ?, chunks = ?, ranges = ?, recipe = ? WHERE id = ?`,
			prepared.Jobs, len(prepared.Chunks)*prepared.Shards, prepared.Ranges, prepared.Recipe, run)
		if err != nil {
			return err
		}
		return w.checkLatest(ctx, tx)
	})
}

// inputWriter is one attempt at storing a run's input. Only the latest attempt may write.
type inputWriter struct {
	db      *sqldb.DB
	run     scout.RunID
	attempt int
}

// begin makes this attempt the latest, and deletes what earlier ones wrote.
func (w *inputWriter) begin(ctx context.Context) error {
	err := w.db.InTx(ctx, func(tx *sqldb.DB) error {
		const next = `SELECT prepare_attempt + 1 FROM runs WHERE id = ? FOR UPDATE`
		if err := tx.GetContext(ctx, &w.attempt, next, w.run); err != nil {
			return err
		}
		if _, err := New(tx).Step(ctx, w.run, scout.StagePrepare, 0); !errors.Is(err, sqldb.ErrNotFound) {
			return cmp.Or(err, ErrSuperseded)
		}
		return sqldb.ExecIn(ctx, tx, `UPDATE runs SET prepare_attempt = ? WHERE id = ?`, w.attempt, w.run)
	})
	const some = `DELETE FROM run_parts WHERE run_id = ? LIMIT ?`
	for more := w.attempt > 1; more && err == nil; {
		err = w.db.InTx(ctx, func(tx *sqldb.DB) (err error) {
			if err = w.checkLatest(ctx, tx); err == nil {
				more, err = sqldb.Changes(ctx, tx, some, w.run, piecesPerStep)
			}
			return err
		})
	}
	return err
}

func (w *inputWriter) write(ctx context.Context, pieces []piece) error {
	steps := slices.Collect(slices.Chunk(pieces, piecesPerStep))
	return sqldb.InTxEach(ctx, w.db, steps, func(tx *sqldb.DB, some []piece) error {
		if err := w.checkLatest(ctx, tx); err != nil {
			return err
		}
		return insertPieces(ctx, tx, w.run, some)
	})
}

// checkLatest keeps the run from ending, and any other attempt from beginning, until the transaction ends.
func (w *inputWriter) checkLatest(ctx context.Context, tx *sqldb.DB) error {
	if err := checkRunning(ctx, tx, w.run); err != nil {
		return err
	}
	var latest int
	err := tx.GetContext(ctx, &latest, `SELECT prepare_attempt FROM runs WHERE id = ?`, w.run)
	if err == nil && latest != w.attempt {
		return ErrSuperseded
	}
	return err
}
