package history

import (
	"context"
	"database/sql"
	"iter"
	"math"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// blockPairs keeps a block of history near a megabyte.
const blockPairs = 400_000

// Insert records, under a revision, that pairs were mailed on day. It sorts pairs.
func Insert(ctx context.Context, tx *sqldb.DB, revision int64, day scout.Date, slot sql.Null[int64], pairs []scout.Pair) error {
	forgotten, err := forgotten.Between(ctx, tx, 0, math.MaxUint32)
	if err != nil {
		return err
	}
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(pair scout.Pair) bool { return forgotten[pair.Candidate] })
	slices.SortFunc(pairs, scout.Pair.Compare)
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO history_blocks (day, slot_id, revision, pairs)`, ``)
	for block := range slices.Chunk(slices.Compact(pairs), blockPairs) {
		insert.Add(day.String(), slot, revision, []byte(scout.PackPairs(block)))
	}
	return insert.Flush()
}

// History returns what a revision knows to have been mailed from a day onward.
func (s *Store) History(ctx context.Context, revision int64, from scout.Date) ([]scout.HistoryBlock, error) {
	var all []scout.HistoryBlock
	for _, table := range s.historyTables() {
		blocks, err := Query(ctx, s.db, table, `WHERE day >= ? AND revision <= ? AND until_revision > ?`, from.String(), revision, revision)
		if err != nil {
			return nil, err
		}
		all = append(all, blocks...)
	}
	return all, nil
}

func Query(ctx context.Context, db *sqldb.DB, table, where string, args ...any) ([]scout.HistoryBlock, error) {
	var blocks []scout.HistoryBlock
	err := sqldb.EachRow(ctx, db, func(rows *sqlx.Rows) error {
		var block scout.HistoryBlock
		err := rows.Scan((*sqldb.DateColumn)(&block.Day), (*[]byte)(&block.Pairs))
		blocks = append(blocks, block)
		return err
	}, `SELECT day, pairs FROM `+table+` `+where, args...)
	return blocks, err
}

func UnpackPairs(block scout.PackedPairs) iter.Seq[scout.Pair] {
	return func(yield func(scout.Pair) bool) {
		for job, candidates := range block.Jobs() {
			for candidate := range candidates.All() {
				if !yield(scout.Pair{Job: job, Candidate: candidate}) {
					return
				}
			}
		}
	}
}

// EachBlock reads blocks one at a time, since a cooldown's worth runs to hundreds of megabytes.
func (s *Store) EachBlock(ctx context.Context, visit func(scout.HistoryBlock), where string, args ...any) error {
	for _, table := range s.historyTables() {
		err := s.EachBlockOf(ctx, table, func(_ int64, block scout.HistoryBlock) error {
			visit(block)
			return nil
		}, where, args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// EachBlockOf is eachBlock for one table. No query is open during a visit, so that it may write.
func (s *Store) EachBlockOf(ctx context.Context, table string, visit func(id int64, block scout.HistoryBlock) error, where string, args ...any) error {
	var ids []int64
	if err := s.db.SelectContext(ctx, &ids, `SELECT id FROM `+table+` `+where, args...); err != nil {
		return err
	}
	for _, id := range ids {
		blocks, err := Query(ctx, s.db, table, `WHERE id = ?`, id)
		if err != nil {
			return err
		}
		for _, block := range blocks {
			if err := visit(id, block); err != nil {
				return err
			}
		}
	}
	return nil
}

// ImportedMails counts each job's mails, or only some jobs', on a day in imported history, as of a revision.
func (s *Store) ImportedMails(ctx context.Context, day scout.Date, revision int64, only ...scout.JobNum) (map[scout.JobNum]int, error) {
	lists := map[scout.JobNum][]scout.PackedCandidates{}
	err := s.EachBlock(ctx, func(block scout.HistoryBlock) {
		for job, candidates := range block.Pairs.Jobs() {
			if len(only) == 0 || slices.Contains(only, job) {
				lists[job] = append(lists[job], candidates)
			}
		}
	}, `WHERE day = ? AND slot_id IS NULL AND revision <= ? AND until_revision > ?`, day.String(), revision, revision)
	counts := make(map[scout.JobNum]int, len(lists))
	var nums []scout.CandidateNum
	for job, packed := range lists {
		nums = nums[:0]
		for _, candidates := range packed {
			nums = slices.AppendSeq(nums, candidates.All())
		}
		// Blocks may overlap.
		slices.Sort(nums)
		counts[job] = len(slices.Compact(nums))
	}
	return counts, err
}

func (s *Store) historyTables() []string {
	if s.db.Shadow {
		return []string{"history_blocks", "shadow_slots"}
	}
	return []string{"history_blocks"}
}
