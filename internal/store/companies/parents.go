package companies

import (
	"context"
	"maps"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// Parents returns how companies are grouped as of a revision.
func (s *Store) Parents(ctx context.Context, revision int64) (scout.CompanyTree, error) {
	return Parents(ctx, s.db, revision)
}

// Parents returns how companies are grouped as of a revision, inside another part's transaction.
func Parents(ctx context.Context, db *sqldb.DB, revision int64) (scout.CompanyTree, error) {
	return readTree(ctx, db, `SELECT company_id, parent_id FROM company_parents
		WHERE revision <= ? AND until_revision > ?`, revision, revision)
}

func readTree(ctx context.Context, db *sqldb.DB, query string, args ...any) (scout.CompanyTree, error) {
	type link struct {
		Company string `db:"company_id"`
		Parent  string `db:"parent_id"`
	}
	tree := scout.CompanyTree{}
	err := sqldb.Each(ctx, db, func(l link) { tree[l.Company] = l.Parent }, query, args...)
	return tree, err
}

// PutAffiliations sets the parents of distinct companies, in order, and returns the outcome for each.
func (s *Store) PutAffiliations(
	ctx context.Context, mode imports.Mode, affiliations []scout.Affiliation,
) ([]scout.Outcome, error) {
	outcomes := make([]scout.Outcome, len(affiliations))
	err := imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
		tree, err := Parents(ctx, db, next)
		if err != nil {
			return false, err
		}
		changed := scout.CompanyTree{}
		for i, a := range affiliations {
			outcomes[i] = tree.Apply(a)
			if change := outcomes[i].Change; change == scout.Added || change == scout.Updated {
				changed[a.CompanyID] = a.ParentID
			}
		}
		if len(changed) == 0 {
			return false, nil
		}
		return true, WriteParents(ctx, db, next, changed)
	})
	return outcomes, err
}

// WriteParents replaces the parents of some companies from a revision on. An empty parent ends a company's link.
func WriteParents(ctx context.Context, db *sqldb.DB, revision int64, parents scout.CompanyTree) error {
	companies := slices.Sorted(maps.Keys(parents))
	err := sqldb.ExecIn(ctx, db, `UPDATE company_parents SET until_revision = ?
		WHERE company_id IN (?) AND until_revision = ?`, revision, companies, sqldb.StillCurrent)
	if err != nil {
		return err
	}
	insert := sqldb.NewBulk(ctx, db, `INSERT INTO company_parents (company_id, revision, parent_id)`, ``)
	var named []Company
	for _, company := range companies {
		named = append(named, Company{ID: company}, Company{ID: parents[company]})
		if parents[company] != "" {
			insert.Add(company, revision, parents[company])
		}
	}
	if err := insert.Flush(); err != nil {
		return err
	}
	if err := writeTwinBlocks(ctx, db, nil); err != nil {
		return err
	}
	return NoteCompanies(ctx, db, named)
}

// Ancestry returns the part of the current tree of companies that lies above the given ones.
// The hint is for a stored tree that is deeper than the 1,000 steps that MySQL allows by default.
func (s *Store) Ancestry(ctx context.Context, companies []string) (scout.CompanyTree, error) {
	companies = append([]string{sqldb.NoMatch}, companies...)
	return readTree(ctx, s.db, `WITH RECURSIVE above AS (
			SELECT company_id, parent_id FROM company_parents WHERE company_id IN (?) AND until_revision = ?
			UNION SELECT p.company_id, p.parent_id FROM above
			JOIN company_parents p ON p.company_id = above.parent_id AND p.until_revision = ?
		) SELECT /*+ SET_VAR(cte_max_recursion_depth = 4294967295) */ company_id, parent_id FROM above`,
		companies, sqldb.StillCurrent, sqldb.StillCurrent)
}
