package companies

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// BlocksNaming returns the blocks that would mean a company once it is stored, although they are not its id.
func (s *Store) BlocksNaming(ctx context.Context, company Company) ([]string, error) {
	return sqldb.Select[string](ctx, s.db, `SELECT name FROM blocked_names b WHERE name_key IN (?, ?)
		AND NOT EXISTS (SELECT 1 FROM company_names known WHERE known.company_id = b.name)
		UNION SELECT name FROM block_meanings WHERE company_id = ?`,
		scout.CompanyKey(company.ID), scout.CompanyKey(company.Name), company.ID)
}
