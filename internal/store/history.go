package store

import (
	"context"
	"database/sql"
	"math"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// blockPairs keeps a block of history near a megabyte.
const blockPairs = 400_000

// insertHistory records, under a revision, that pairs were mailed on day. It sorts pairs.
func insertHistory(ctx context.Context, tx *sqlx.Tx, revision int64, day scout.Date, slot sql.Null[int64], pairs []scout.Pair) error {
	forgotten, err := forgottenNums(ctx, tx, 0, math.MaxUint32)
	if err != nil {
		return err
	}
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(pair scout.Pair) bool { return forgotten[pair.Candidate] })
	slices.SortFunc(pairs, scout.Pair.Compare)
	insert := newBulk(ctx, tx, `INSERT INTO history_blocks (day, slot_id, revision, pairs)`, ``)
	for block := range slices.Chunk(slices.Compact(pairs), blockPairs) {
		insert.add(day.String(), slot, revision, []byte(scout.PackPairs(block)))
	}
	return insert.flush()
}

// History returns what a revision knows to have been mailed from a day onward.
func (s *Store) History(ctx context.Context, revision int64, from scout.Date) ([]scout.HistoryBlock, error) {
	var all []scout.HistoryBlock
	for _, table := range s.historyTables() {
		blocks, err := queryHistory(ctx, s.db, table, `WHERE day >= ? AND revision <= ? AND until_revision > ?`, from.String(), revision, revision)
		if err != nil {
			return nil, err
		}
		all = append(all, blocks...)
	}
	return all, nil
}

func queryHistory(ctx context.Context, db sqlx.QueryerContext, table, where string, args ...any) ([]scout.HistoryBlock, error) {
	var blocks []scout.HistoryBlock
	err := eachRow(ctx, db, func(rows *sqlx.Rows) error {
		var block scout.HistoryBlock
		err := rows.Scan((*dateColumn)(&block.Day), (*[]byte)(&block.Pairs))
		blocks = append(blocks, block)
		return err
	}, `SELECT day, pairs FROM `+table+` `+where, args...)
	return blocks, err
}
