package ledger

import (
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/sqldb"
)

// FoldLedger copies the pairs that slots have mailed into the mail history, so that the next revision knows of every
// mail claimed so far. A slot is "folded" while the history has all of its pairs.
func (s *Store) FoldLedger(ctx context.Context) error {
	if err := s.AddDeferredCounts(ctx, 0); err != nil {
		return err
	}
	slots, err := QuerySlots(ctx, s.db, `WHERE changes <> folded_changes ORDER BY id`)
	if err != nil {
		return err
	}
	for _, slot := range slots {
		if err := s.foldSlot(ctx, slot); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) foldSlot(ctx context.Context, slot *scout.Slot) error {
	// Read before the pairs: a claim made in between leaves the slot to be folded again.
	var changes int64
	if err := s.db.GetContext(ctx, &changes, `SELECT changes FROM slots WHERE id = ?`, slot.ID); err != nil {
		return err
	}
	byDay, err := s.countedPairs(ctx, slot)
	if err != nil {
		return err
	}
	var digest uint64
	for day, pairs := range byDay {
		digest += xxhash.Sum64(append(scout.PackPairs(pairs), day.String()...))
	}
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		var folded struct {
			Changes int64  `db:"folded_changes"`
			Digest  uint64 `db:"folded_digest"`
		}
		err := tx.GetContext(ctx, &folded, `SELECT folded_changes, folded_digest FROM slots WHERE id = ?`, slot.ID)
		switch {
		case err != nil || folded.Changes >= changes:
			return false, err
		case folded.Digest == digest:
			return false, UpdateSlot(ctx, tx, slot, `folded_changes = ?`, changes)
		}
		const replace = `UPDATE history_blocks SET until_revision = ? WHERE slot_id = ? AND until_revision = ?`
		if _, err := tx.ExecContext(ctx, replace, next, slot.ID, sqldb.StillCurrent); err != nil {
			return false, err
		}
		for day, pairs := range byDay {
			if err := history.Insert(ctx, tx, next, day, scout.Some(slot.ID), pairs); err != nil {
				return false, err
			}
		}
		return true, UpdateSlot(ctx, tx, slot, `folded_changes = ?, folded_revision = ?, folded_digest = ?`,
			changes, next, digest)
	})
}

// countedPairs returns the pairs that a slot has mailed or may have, sorted and distinct, by day of mailing.
func (s *Store) countedPairs(ctx context.Context, slot *scout.Slot) (map[scout.Date][]scout.Pair, error) {
	byDay := map[scout.Date][]scout.Pair{}
	add := func(day scout.Date, pair scout.Pair) { byDay[day] = append(byDay[day], pair) }
	err := eachCounted(ctx, s.db, add, `slot_id = ?`, slot.ID)
	for day, pairs := range byDay {
		slices.SortFunc(pairs, scout.Pair.Compare)
		byDay[day] = slices.Compact(pairs)
	}
	return byDay, err
}
