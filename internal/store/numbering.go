package store

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
)

// maxNumbersKept bounds a numbering's cache.
const maxNumbersKept = 2_000_000

// numbering gives ids their numbers, registering those that have none.
type numbering struct {
	table string
	cache map[string]uint32
	// pretended counts the numbers that a dry run has made up, from the top down.
	pretended uint32
}

func (n *numbering) numbers(ctx context.Context, s *Store, mode Mode, ids []string) ([]uint32, error) {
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
	for batch := range slices.Chunk(slices.Compact(unknown), patchRows) {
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
func (n *numbering) register(ctx context.Context, s *Store, mode Mode, ids []string) error {
	found := make(map[string]uint32, len(ids))
	err := s.reviseIn(ctx, mode, func(db sqlx.ExtContext, _ int64) (bool, error) {
		clear(found)
		err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
			var (
				id  string
				num uint32
			)
			err := rows.Scan(&id, &num)
			found[id] = num
			return err
		}, `SELECT id, num FROM `+n.table+` WHERE id IN (?)`, ids)
		if err != nil {
			return false, err
		}
		if n.table == candidateTable.ids {
			forgotten, err := numbersOfForgotten(ctx, db, ids)
			if err != nil {
				return false, err
			}
			maps.Copy(found, forgotten)
		}
		last, err := lastNum(ctx, db, n.table)
		if err != nil {
			return false, err
		}
		insert := newBulk(ctx, db, `INSERT INTO `+n.table+` (num, id)`, ``)
		for _, id := range ids {
			if found[id] != 0 {
				continue
			}
			if last++; mode == DryRun {
				n.pretended++
				last = math.MaxUint32 - n.pretended
			}
			// An id may be a slice of its whole row, which the cache must not keep alive.
			found[strings.Clone(id)] = last
			insert.add(last, id)
		}
		return false, insert.flush()
	})
	if err == nil {
		maps.Copy(n.cache, found)
	}
	return err
}
