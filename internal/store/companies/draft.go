package companies

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// BlocksNaming returns the blocks that would mean a company once it is stored, although they are not its id.
func (s *Store) BlocksNaming(ctx context.Context, company Company) ([]string, error) {
	ids, err := withSameKeys(ctx, s.db, []string{company.ID})
	if err != nil {
		return nil, err
	}
	twins := scout.TwinsAmong(ids)
	ids = append(twins[scout.Fold(company.ID)], company.ID)
	names, err := sqldb.Select[string](ctx, s.db, `SELECT name FROM blocked_names b WHERE name_key IN (?, ?)
		AND NOT EXISTS (SELECT 1 FROM company_names known WHERE known.company_id = b.name)
		UNION SELECT name FROM block_meanings WHERE company_id IN (?)
		UNION SELECT name FROM twin_blocks WHERE company_id IN (?)`,
		scout.CompanyKey(company.ID), scout.CompanyKey(company.Name), ids, ids)
	if err != nil || len(ids) == 1 {
		return names, err
	}
	tree, err := s.Ancestry(ctx, ids)
	return append(names, twins.Covering(company.ID, tree)...), err
}
