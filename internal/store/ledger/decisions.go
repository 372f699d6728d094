package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// pageCandidates is how many candidate numbers share a row of decisions.
const pageCandidates = 1024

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

// add takes the wanted candidates' decisions out of a packed page.
func (d Decided) add(packed []byte, wanted map[scout.CandidateNum]bool) error {
	all, err := policy.Unpack(packed)
	for _, decisions := range all {
		if wanted[decisions.Candidate] {
			d[decisions.Candidate] = &decisions
		}
	}
	return err
}

// Decisions returns what a real slot's plan decided.
func (s *Store) Decisions(ctx context.Context, key scout.SlotKey, candidates []scout.CandidateNum) (Decided, error) {
	return readDecisions(ctx, s.db, realLedger, key, candidates)
}

// Conditions on the table decisions.
const (
	ofSlot = ` WHERE trial = ? AND date = ? AND slot = ?`
	ofPage = ofSlot + ` AND page = ?`
)

// pageKey names a row of decisions.
type pageKey struct {
	Trial int64            `db:"trial"`
	Date  sqldb.DateColumn `db:"date"`
	Slot  string           `db:"slot"`
	Page  uint32           `db:"page"`
}

// args are the values for ofPage.
func (k pageKey) args() []any { return []any{k.Trial, scout.Date(k.Date).String(), k.Slot, k.Page} }

// readPage returns no bytes for a page that has been pruned since it was listed. lock is "" or a locking clause.
func readPage(ctx context.Context, db *sqldb.DB, key pageKey, lock string) (packed []byte, err error) {
	err = db.GetContext(ctx, &packed, `SELECT packed FROM decisions`+ofPage+lock, key.args()...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return packed, err
}

// listPages reads no packed bytes, so it is cheap even when it scans the whole table.
func listPages(ctx context.Context, db *sqldb.DB, where string, args ...any) ([]pageKey, error) {
	return sqldb.Select[pageKey](ctx, db, `SELECT trial, date, slot, page FROM decisions`+where, args...)
}

func readDecisions(
	ctx context.Context, db *sqldb.DB, trial int64, slot scout.SlotKey, candidates []scout.CandidateNum,
) (Decided, error) {
	stored, err := listPages(ctx, db, ofSlot, trial, slot.Date.String(), slot.Name)
	if err != nil || len(stored) == 0 {
		return nil, err
	}
	wanted, wantedPages := map[scout.CandidateNum]bool{}, map[uint32]bool{}
	for _, num := range candidates {
		wanted[num], wantedPages[PageOf(num)] = true, true
	}
	decided := Decided{}
	for _, key := range stored {
		if !wantedPages[key.Page] {
			continue
		}
		packed, err := readPage(ctx, db, key, ``)
		if err != nil {
			return nil, err
		}
		if err := decided.add(packed, wanted); err != nil {
			return nil, err
		}
	}
	return decided, nil
}

// insertDecisions leaves out whoever has been forgotten since the plan read them.
func insertDecisions(ctx context.Context, tx *sqldb.DB, trial int64, slot scout.SlotKey, pages []DecisionPage) error {
	gone, err := forgotten.Between(ctx, tx, 0, math.MaxUint32)
	if err != nil {
		return err
	}
	isGone := func(num scout.CandidateNum) bool { return gone[num] }
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO decisions (trial, date, slot, page, packed)`, ``)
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
	pages := gone.ToArray()
	for i, num := range pages {
		pages[i] = PageOf(num)
	}
	keys, err := listPages(ctx, s.db, ` WHERE page IN (?)`, slices.Compact(pages))
	if err != nil {
		return err
	}
	return sqldb.InTxEach(ctx, s.db, keys, func(tx *sqldb.DB, key pageKey) error {
		return eraseFromPage(ctx, tx, key, gone)
	})
}

// eraseFromPage locks the page. Otherwise it could write back a person whom another erasure has just taken out, or
// overwrite the page of a later attempt at the plan.
func eraseFromPage(ctx context.Context, tx *sqldb.DB, key pageKey, gone *roaring.Bitmap) error {
	packed, err := readPage(ctx, tx, key, ` FOR UPDATE`)
	if err != nil || packed == nil {
		return err
	}
	kept, err := policy.Without(packed, gone.Contains)
	if err != nil || bytes.Equal(kept, packed) {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE decisions SET packed = ?`+ofPage, append([]any{kept}, key.args()...)...)
	return err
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
	keys, err := listPages(ctx, s.db, ` WHERE page = ? ORDER BY date, trial, slot`, PageOf(num))
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		packed, err := readPage(ctx, s.db, key, ``)
		if err != nil {
			return nil, err
		}
		decided := Decided{}
		if err := decided.add(packed, map[scout.CandidateNum]bool{num: true}); err != nil {
			return nil, err
		}
		if decided[num] != nil {
			slot := scout.SlotKey{Date: scout.Date(key.Date), Name: key.Slot}
			all = append(all, SlotDecisions{Slot: slot, Shadow: key.Trial != realLedger, Decisions: decided[num]})
		}
	}
	return all, nil
}
