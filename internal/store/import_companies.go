package store

import (
	"context"
	"errors"
	"maps"
	"slices"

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

var errCompanyCycle = errors.New("parent_id: the company would be its own ancestor")

// PutAffiliations sets the parents of distinct companies, in order, and returns the outcome for each.
func (s *Store) PutAffiliations(ctx context.Context, mode Mode, affiliations []scout.Affiliation) ([]scout.Outcome, error) {
	outcomes := make([]scout.Outcome, len(affiliations))
	err := s.reviseIn(ctx, mode, func(db sqlx.ExtContext, next int64) (bool, error) {
		tree, err := companyParents(ctx, db, next)
		if err != nil {
			return false, err
		}
		changed := scout.CompanyTree{}
		for i, a := range affiliations {
			switch before := tree[a.CompanyID]; {
			case before == a.ParentID:
				outcomes[i] = scout.Outcome{Change: scout.Unchanged}
				continue
			case slices.Contains(tree.Lineage(a.ParentID), a.CompanyID):
				outcomes[i] = scout.Outcome{Change: scout.Rejected, Err: errCompanyCycle}
				continue
			case before == "":
				outcomes[i] = scout.Outcome{Change: scout.Added}
			default:
				outcomes[i] = scout.Outcome{Change: scout.Updated}
			}
			tree[a.CompanyID], changed[a.CompanyID] = a.ParentID, a.ParentID
		}
		if len(changed) == 0 {
			return false, nil
		}
		return true, writeParents(ctx, db, next, changed)
	})
	return outcomes, err
}

func writeParents(ctx context.Context, db sqlx.ExecerContext, revision int64, parents scout.CompanyTree) error {
	companies := slices.Sorted(maps.Keys(parents))
	err := execIn(ctx, db, `UPDATE company_parents SET until_revision = ? WHERE company_id IN (?) AND until_revision = ?`,
		revision, companies, stillCurrent)
	if err != nil {
		return err
	}
	insert := newBulk(ctx, db, `INSERT INTO company_parents (company_id, revision, parent_id)`, ``)
	var named []companyName
	for _, company := range companies {
		named = append(named, companyName{ID: company}, companyName{ID: parents[company]})
		if parents[company] != "" {
			insert.add(company, revision, parents[company])
		}
	}
	if err := insert.flush(); err != nil {
		return err
	}
	return noteCompanies(ctx, db, named)
}
