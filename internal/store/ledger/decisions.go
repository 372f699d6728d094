package ledger

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// pageCandidates is how many candidate numbers share a row of decisions. Forgetting someone rewrites their row in
// every slot, so rows are small. Each row lists its reasons, so much smaller ones would waste space.
const pageCandidates = 32

// PageOf returns the page that holds a candidate's decisions.
func PageOf(num scout.CandidateNum) uint32 { return num / pageCandidates }

// DecisionPage is the packed decisions about the candidates of one page.
type DecisionPage struct {
	// Candidates are in order, and there is at least one.
	Candidates []scout.CandidateNum
	Packed     []byte
}

// Decided holds decisions by candidate.
type Decided map[scout.CandidateNum]*policy.Decisions

// add takes the wanted candidates' decisions out of a packed page. wanted is sorted.
func (d Decided) add(packed []byte, wanted []scout.CandidateNum) error {
	all, err := policy.Unpack(packed)
	for _, decisions := range all {
		if _, found := slices.BinarySearch(wanted, decisions.Candidate); found {
			d[decisions.Candidate] = &decisions
		}
	}
	return err
}

// Decisions returns what a real slot's plan decided.
func (s *Store) Decisions(ctx context.Context, key scout.SlotKey, candidates []scout.CandidateNum) (Decided, error) {
	return readDecisions(ctx, s.db, realLedger, key, candidates)
}

// ofSlot is a condition on the table decisions.
const ofSlot = ` WHERE trial = ? AND date = ? AND slot = ?`

// decidedSlot names a slot that has decisions.
type decidedSlot struct {
	Trial int64            `db:"trial"`
	Date  sqldb.DateColumn `db:"date"`
	Name  string           `db:"slot"`
}

// decidedSlots reads one row of each slot, because MySQL skips along the primary key.
func decidedSlots(ctx context.Context, db *sqldb.DB) ([]decidedSlot, error) {
	return sqldb.Select[decidedSlot](ctx, db, `SELECT DISTINCT trial, date, slot FROM decisions`)
}

type storedPage struct {
	Page   uint32 `db:"page"`
	Packed []byte `db:"packed"`
}

// readPages returns those of the candidates' pages that the slot has. lock is "" or a locking clause.
func (d decidedSlot) readPages(
	ctx context.Context, db *sqldb.DB, candidates []scout.CandidateNum, lock string,
) ([]storedPage, error) {
	pages := make([]uint32, len(candidates))
	for i, num := range candidates {
		pages[i] = PageOf(num)
	}
	return sqldb.Select[storedPage](ctx, db, `SELECT page, packed FROM decisions`+ofSlot+` AND page IN (?)`+lock,
		d.Trial, scout.Date(d.Date).String(), d.Name, slices.Compact(pages))
}

func readDecisions(
	ctx context.Context, db *sqldb.DB, trial int64, key scout.SlotKey, candidates []scout.CandidateNum,
) (Decided, error) {
	var recorded bool
	err := db.GetContext(ctx, &recorded, `SELECT EXISTS (SELECT 1 FROM decisions`+ofSlot+`)`,
		trial, key.Date.String(), key.Name)
	if err != nil || !recorded {
		return nil, err
	}
	slot, decided := decidedSlot{trial, sqldb.DateColumn(key.Date), key.Name}, Decided{}
	for some := range slices.Chunk(slices.Sorted(slices.Values(candidates)), sqldb.BatchRows) {
		pages, err := slot.readPages(ctx, db, some, ``)
		if err != nil {
			return nil, err
		}
		for _, page := range pages {
			if err := decided.add(page.Packed, some); err != nil {
				return nil, err
			}
		}
	}
	return decided, nil
}

const insertPages = `INSERT INTO decisions (trial, date, slot, page, packed)`

// insertDecisions leaves out whoever has been forgotten since the plan read them.
func insertDecisions(ctx context.Context, tx *sqldb.DB, trial int64, slot scout.SlotKey, pages []DecisionPage) error {
	gone, err := forgotten.Between(ctx, tx, 0, math.MaxUint32)
	if err != nil {
		return err
	}
	isGone := func(num scout.CandidateNum) bool { return gone[num] }
	insert := sqldb.NewBulk(ctx, tx, insertPages, ``)
	for _, page := range pages {
		if slices.ContainsFunc(page.Candidates, isGone) {
			if page.Packed, err = policy.Without(page.Packed, isGone); err != nil {
				return err
			}
		}
		insert.Add(trial, slot.Date.String(), slot.Name, PageOf(page.Candidates[0]), page.Packed)
	}
	return insert.Flush()
}

// EraseDecisions takes forgotten candidates out of the decisions of every slot, real or a trial's.
func (s *Store) EraseDecisions(ctx context.Context, gone *roaring.Bitmap) error {
	slots, err := decidedSlots(ctx, s.db)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(gone.ToArray(), sqldb.BatchRows) {
		erase := func(tx *sqldb.DB, slot decidedSlot) error { return slot.erase(ctx, tx, some, gone) }
		if err := sqldb.InTxEach(ctx, s.db, slots, erase); err != nil {
			return err
		}
	}
	return nil
}

// erase rewrites the pages of some of those who are gone. It locks them. Otherwise it could write back a person whom
// another erasure has just taken out, or overwrite the page of a later attempt at the plan.
func (d decidedSlot) erase(ctx context.Context, tx *sqldb.DB, some []scout.CandidateNum, gone *roaring.Bitmap) error {
	pages, err := d.readPages(ctx, tx, some, ` FOR UPDATE`)
	if err != nil {
		return err
	}
	save := sqldb.NewBulk(ctx, tx, insertPages, `AS new ON DUPLICATE KEY UPDATE packed = new.packed`)
	for _, page := range pages {
		kept, err := policy.Without(page.Packed, gone.Contains)
		if err != nil {
			return err
		}
		if !bytes.Equal(kept, page.Packed) {
			save.Add(d.Trial, scout.Date(d.Date).String(), d.Name, page.Page, kept)
		}
	}
	return save.Flush()
}

// SlotDecisions is what one slot decided for a candidate.
type SlotDecisions struct {
	Slot scout.SlotKey
	// Shadow reports that the slot is a shadow trial's.
	Shadow bool
	*policy.Decisions
}

// DecisionsAbout returns what every slot has decided for a candidate, by date.
func (s *Store) DecisionsAbout(ctx context.Context, num scout.CandidateNum) (all []SlotDecisions, err error) {
	slots, err := decidedSlots(ctx, s.db)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(slots, func(a, b decidedSlot) int {
		return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.Trial, b.Trial), cmp.Compare(a.Name, b.Name))
	})
	for _, slot := range slots {
		key := scout.SlotKey{Date: scout.Date(slot.Date), Name: slot.Name}
		decided, err := readDecisions(ctx, s.db, slot.Trial, key, []scout.CandidateNum{num})
		if err != nil {
			return nil, err
		}
		if decided[num] != nil {
			all = append(all, SlotDecisions{Slot: key, Shadow: slot.Trial != realLedger, Decisions: decided[num]})
		}
	}
	return all, nil
}
