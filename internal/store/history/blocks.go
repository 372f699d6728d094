package history

import (
	"context"
	"database/sql"
	"iter"
	"maps"
	"math"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// blockPairs keeps a block of history near a megabyte.
const blockPairs = 400_000

// Format is the version of the layout of a block's pairs. Version 1 is that of scout.PackPairs.
const Format = 1

// StoredPairs is the two columns that hold a block's pairs.
type StoredPairs struct {
	Format int    `db:"format"`
	Packed []byte `db:"pairs"`
}

// Pairs refuses a layout that this release does not know.
func (s StoredPairs) Pairs() (scout.PackedPairs, error) {
	if err := scout.CheckFormat("a block of mail history", s.Format, Format); err != nil {
		return nil, err
	}
	return s.Packed, nil
}

// Insert records, under a revision, that pairs were mailed on a day: by a slot, or elsewhere if slot is missing.
func Insert(
	ctx context.Context, tx *sqldb.DB, revision int64, day scout.Date, slot scout.Opt[int64], pairs []scout.Pair,
) error {
	gone, err := forgotten.Between(ctx, tx, 0, math.MaxUint32)
	if err != nil {
		return err
	}
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(pair scout.Pair) bool { return gone[pair.Candidate] })
	// Nobody knows which jobs there were when imported mail went out.
	var newestJob scout.JobNum
	if slot.Valid {
		if err := tx.GetContext(ctx, &newestJob, `SELECT `+NewestJob); err != nil {
			return err
		}
	}
	insert := sqldb.NewBulk(ctx, tx,
		`INSERT INTO history_blocks (day, slot_id, revision, format, section, pairs, recipients, newest_job)`, ``)
	for _, block := range inBlocks(pairs) {
		packed := scout.PackPairs(block)
		insert.Add(day.String(), sqldb.OptValue(slot), revision, Format, int(sectionOf(block)),
			[]byte(packed), PackRecipients(packed), newestJob)
	}
	return insert.Flush()
}

// inBlocks cuts pairs into blocks that each lie in one section, and are sorted and distinct.
func inBlocks(pairs []scout.Pair) (blocks [][]scout.Pair) {
	sections := map[scout.Section][]scout.Pair{}
	for _, pair := range pairs {
		section := scout.SectionOf(pair.Candidate)
		sections[section] = append(sections[section], pair)
	}
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		own := sections[section]
		slices.SortFunc(own, scout.Pair.Compare)
		blocks = slices.AppendSeq(blocks, slices.Chunk(slices.Compact(own), blockPairs))
	}
	return blocks
}

func sectionOf(block []scout.Pair) scout.Section { return scout.SectionOf(block[0].Candidate) }

// Block describes a block of pairs, which Read fetches. A cooldown's worth runs to hundreds of megabytes, so
// callers read only those that they need, one at a time.
type Block struct {
	Day      scout.Date
	Revision int64
	// Slot is the id of the real slot that mailed the pairs, or 0.
	Slot int64

	// section is missing if the block may have anyone.
	section sql.Null[scout.Section]
	table   string
	id      int64
}

// Meets reports whether the block may have candidates of some sections.
func (b Block) Meets(sections scout.Sections) bool {
	return !b.section.Valid || sections.Has(b.section.V)
}

// Blocks lists what a revision knows to have been mailed from a day onward, the latest day first.
func (s *Store) Blocks(ctx context.Context, revision int64, from scout.Date) ([]Block, error) {
	return s.blocks(ctx, `WHERE day >= ? AND revision <= ? AND until_revision > ?`, from.String(), revision, revision)
}

func (s *Store) blocks(ctx context.Context, where string, args ...any) (blocks []Block, err error) {
	type row struct {
		ID       int64                   `db:"id"`
		Day      sqldb.DateColumn        `db:"day"`
		Revision int64                   `db:"revision"`
		Slot     int64                   `db:"slot"`
		Section  sql.Null[scout.Section] `db:"section"`
	}
	for _, table := range s.tables {
		query := `SELECT id, day, revision, COALESCE(slot_id, 0) AS slot, section FROM ` + table + ` ` + where
		rows, err := sqldb.Select[row](ctx, s.db, query, args...)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			blocks = append(blocks, Block{scout.Date(r.Day), r.Revision, r.Slot, r.Section, table, r.ID})
		}
	}
	slices.SortStableFunc(blocks, func(a, b Block) int { return int(b.Day - a.Day) })
	return blocks, nil
}

// Read returns a block's pairs, or none if it has been pruned.
func (s *Store) Read(ctx context.Context, block Block) (scout.PackedPairs, error) {
	return readBlock(ctx, s.db, block)
}

func readBlock(ctx context.Context, db *sqldb.DB, block Block) (scout.PackedPairs, error) {
	query := `SELECT format, pairs FROM ` + block.table + ` WHERE id = ?`
	found, err := sqldb.Select[StoredPairs](ctx, db, query, block.id)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0].Pairs()
}

// ImportedMails counts each job's mails from one day to another, of those that the real ledger does not count.
func (s *Store) ImportedMails(ctx context.Context, revision int64, from, to scout.Date) (map[scout.JobNum]int, error) {
	blocks, err := s.blocks(ctx,
		`WHERE day BETWEEN ? AND ? AND slot_id IS NULL AND revision <= ? AND until_revision > ?`,
		from.String(), to.String(), revision, revision)
	if err != nil {
		return nil, err
	}
	lists := map[scout.JobNum][]scout.PackedCandidates{}
	for _, block := range blocks {
		pairs, err := s.Read(ctx, block)
		if err != nil {
			return nil, err
		}
		for job, candidates := range pairs.Jobs() {
			lists[job] = append(lists[job], candidates)
		}
	}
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
	return counts, nil
}

// MailsOf visits each job that the history has for a candidate, the earliest day first.
func (s *Store) MailsOf(ctx context.Context, num scout.CandidateNum, visit func(scout.Date, scout.JobNum)) error {
	blocks, err := s.blocks(ctx, `WHERE until_revision = ? ORDER BY id DESC`, sqldb.StillCurrent)
	if err != nil {
		return err
	}
	for _, block := range slices.Backward(blocks) {
		pairs, err := s.Read(ctx, block)
		if err != nil {
			return err
		}
		for pair := range UnpackPairs(pairs) {
			if pair.Candidate == num {
				visit(block.Day, pair.Job)
			}
		}
	}
	return nil
}

// UnpackPairs yields the pairs of a block, by job and then candidate.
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
