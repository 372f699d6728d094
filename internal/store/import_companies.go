package store

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// CompanyParents returns how companies are grouped as of a revision.
func (s *Store) CompanyParents(ctx context.Context, revision int64) (scout.CompanyTree, error) {
	return companyParents(ctx, s.db, revision)
}

func companyParents(ctx context.Context, db sqlx.QueryerContext, revision int64) (scout.CompanyTree, error) {
	tree := scout.CompanyTree{}
	err := eachRow(ctx, db, func(rows *sqlx.Rows) error {
		var company, parent string
		err := rows.Scan(&company, &parent)
		tree[company] = parent
		return err
	}, `SELECT company_id, parent_id FROM company_parents WHERE revision <= ? AND until_revision > ?`, revision, revision)
	return tree, err
}
