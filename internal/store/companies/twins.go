package companies

import (
	"context"
	"maps"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// withSameKeys returns the ids, and the stored companies that may be their twins.
func withSameKeys(ctx context.Context, db *sqldb.DB, ids []string) ([]string, error) {
	all := slices.Clone(ids)
	for page := range slices.Chunk(ids, sqldb.BatchRows) {
		keys := make([]string, len(page))
		for i, id := range page {
			keys[i] = scout.CompanyKey(id)
		}
		found, err := sqldb.Select[string](ctx, db, `SELECT company_id FROM company_names WHERE name_key IN (?)`, keys)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// Twins returns, in order, the companies whose id differs from another's only in case or width.
func (s *Store) Twins(ctx context.Context) ([]string, error) {
	return sqldb.Select[string](ctx, s.db, `SELECT DISTINCT company_id FROM twin_blocks ORDER BY company_id`)
}

// noteTwins brings twin_blocks up to date, if any of some stored ids is a new twin.
func noteTwins(ctx context.Context, db *sqldb.DB, ids []string) error {
	ids, err := withSameKeys(ctx, db, ids)
	if err != nil {
		return err
	}
	twins := slices.Concat(slices.Collect(maps.Values(scout.TwinsAmong(ids)))...)
	if len(twins) == 0 {
		return nil
	}
	known, err := New(db).Twins(ctx)
	isNew := func(id string) bool {
		_, found := slices.BinarySearch(known, id)
		return !found
	}
	if err != nil || !slices.ContainsFunc(twins, isNew) {
		return err
	}
	return writeTwinBlocks(ctx, db, twins)
}

// writeTwinBlocks fills twin_blocks anew from the current parents, for the known twins and any among some more ids.
func writeTwinBlocks(ctx context.Context, db *sqldb.DB, more []string) error {
	known, err := New(db).Twins(ctx)
	twins := scout.TwinsAmong(append(known, more...))
	if err != nil || len(twins) == 0 {
		return err
	}
	tree, err := Parents(ctx, db, sqldb.StillCurrent-1)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, `DELETE FROM twin_blocks`); err != nil {
		return err
	}
	insert := sqldb.NewBulk(ctx, db, `INSERT INTO twin_blocks (company_id, name)`, ``)
	for _, group := range twins {
		for _, id := range group {
			for _, name := range twins.Covering(id, tree) {
				insert.Add(id, name)
			}
		}
	}
	return insert.Flush()
}

// FillTwins is a migration: it finds the twins among the stored companies.
func (s *Store) FillTwins(ctx context.Context) error {
	ids, err := sqldb.Select[string](ctx, s.db, `SELECT DISTINCT company_id FROM company_names`)
	if err != nil {
		return err
	}
	return s.db.InTx(ctx, func(tx *sqldb.DB) error { return writeTwinBlocks(ctx, tx, ids) })
}
