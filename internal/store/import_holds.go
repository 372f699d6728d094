package store

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"
)

// HoldCandidates stops mail to the known candidates with any of the ids or addresses, until each has
// a row accepted. It returns their ids.
func (s *Store) HoldCandidates(ctx context.Context, mode Mode, ids, addresses []string) ([]string, error) {
	var held []string
	for _, by := range []struct {
		column string
		values []string
	}{{"id", ids}, {"address", addresses}} {
		for batch := range slices.Chunk(by.values, patchRows) {
			where := ` WHERE ` + by.column + ` IN (?) AND revision IS NOT NULL`
			err := s.reviseIn(ctx, mode, func(db sqlx.ExtContext, _ int64) (bool, error) {
				found, err := column[string](ctx, db, `SELECT id FROM candidates`+where, batch)
				if err != nil {
					return false, err
				}
				held = append(held, found...)
				return false, execIn(ctx, db, `UPDATE candidates SET held = TRUE`+where, batch)
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return held, nil
}
