package records

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// maxNumbersKept bounds a numbering's cache.
const maxNumbersKept = 2_000_000

// Numbering gives ids their numbers, registering those that have none.
type Numbering struct {
	Table string
	cache map[string]uint32
	// madeUp counts the numbers that a dry run has made up, from the top down.
	madeUp uint32
}

// Numbers returns the number of each id.
func (n *Numbering) Numbers(ctx context.Context, s *Store, mode imports.Mode, ids []string) ([]uint32, error) {
	if n.cache == nil || len(n.cache) > maxNumbersKept {
		n.cache = map[string]uint32{}
	}
	nums := make([]uint32, len(ids))
	var unknown []string
	for i, id := range ids {
		if nums[i] = n.cache[id]; nums[i] == 0 {
			unknown = append(unknown, id)
		}
	}
	if len(unknown) == 0 {
		return nums, nil
	}
	slices.Sort(unknown)
	for batch := range slices.Chunk(slices.Compact(unknown), sqldb.BatchRows) {
		if err := n.register(ctx, s, mode, batch); err != nil {
			return nil, err
		}
	}
	for i, id := range ids {
		nums[i] = n.cache[id]
	}
	return nums, nil
}

// register needs the revision lock to keep numbers dense, but an id with no version changes no revision.
func (n *Numbering) register(ctx context.Context, s *Store, mode imports.Mode, ids []string) error {
	found := make(map[string]uint32, len(ids))
	err := imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, _ int64) (bool, error) {
		clear(found)
		add := func(row idRow) { found[row.ID] = row.Num }
		err := sqldb.Each(ctx, db, add, `SELECT id, num FROM `+n.Table+` WHERE id IN (?)`, ids)
		if err != nil {
			return false, err
		}
		if n.Table == CandidateTable.IDs {
			erased, err := forgotten.NumbersOf(ctx, db, ids)
			if err != nil {
				return false, err
			}
			maps.Copy(found, erased)
		}
		last, err := LastNum(ctx, db, n.Table)
		if err != nil {
			return false, err
		}
		insert := sqldb.NewBulk(ctx, db, `INSERT INTO `+n.Table+` (num, id)`, ``)
		for _, id := range ids {
			if found[id] != 0 {
				continue
			}
			last++
			if mode == imports.DryRun {
				n.madeUp++
				last = math.MaxUint32 - n.madeUp
			}
			// An id may be a slice of its whole row, which the cache must not keep alive.
			found[strings.Clone(id)] = last
			insert.Add(last, id)
		}
		return false, insert.Flush()
	})
	if err == nil {
		maps.Copy(n.cache, found)
	}
	return err
}
