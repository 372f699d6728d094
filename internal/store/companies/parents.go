package companies

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// CompanyParents returns how companies are grouped as of a revision.
func (s *Store) CompanyParents(ctx context.Context, revision int64) (scout.CompanyTree, error) {
	return Parents(ctx, s.db, revision)
}

func Parents(ctx context.Context, db *sqldb.DB, revision int64) (scout.CompanyTree, error) {
	tree := scout.CompanyTree{}
	err := sqldb.EachRow(ctx, db, func(rows *sqlx.Rows) error {
		var company, parent string
		err := rows.Scan(&company, &parent)
		tree[company] = parent
		return err
	}, `SELECT company_id, parent_id FROM company_parents WHERE revision <= ? AND until_revision > ?`, revision, revision)
	return tree, err
}

var errCompanyCycle = errors.New("parent_id: the company would be its own ancestor")

// PutAffiliations sets the parents of distinct companies, in order, and returns the outcome for each.
func (s *Store) PutAffiliations(ctx context.Context, mode imports.Mode, affiliations []scout.Affiliation) ([]scout.Outcome, error) {
	outcomes := make([]scout.Outcome, len(affiliations))
	err := imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
		tree, err := Parents(ctx, db, next)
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
		return true, WriteParents(ctx, db, next, changed)
	})
	return outcomes, err
}

func WriteParents(ctx context.Context, db *sqldb.DB, revision int64, parents scout.CompanyTree) error {
	companies := slices.Sorted(maps.Keys(parents))
	err := sqldb.ExecIn(ctx, db, `UPDATE company_parents SET until_revision = ? WHERE company_id IN (?) AND until_revision = ?`,
		revision, companies, sqldb.StillCurrent)
	if err != nil {
		return err
	}
	insert := sqldb.NewBulk(ctx, db, `INSERT INTO company_parents (company_id, revision, parent_id)`, ``)
	var named []CompanyName
	for _, company := range companies {
		named = append(named, CompanyName{ID: company}, CompanyName{ID: parents[company]})
		if parents[company] != "" {
			insert.Add(company, revision, parents[company])
		}
	}
	if err := insert.Flush(); err != nil {
		return err
	}
	return NoteCompanies(ctx, db, named)
}

// Ancestry returns the part of the current tree of companies that lies above the given ones.
func (s *Store) Ancestry(ctx context.Context, companies []string) (scout.CompanyTree, error) {
	var links []struct {
		Company string `db:"company_id"`
		Parent  string `db:"parent_id"`
	}
	err := sqldb.SelectIn(ctx, s.db, &links, `WITH RECURSIVE above AS (
			SELECT company_id, parent_id FROM company_parents WHERE company_id IN (?) AND until_revision = ?
			UNION SELECT p.company_id, p.parent_id FROM above
			JOIN company_parents p ON p.company_id = above.parent_id AND p.until_revision = ?
		) SELECT company_id, parent_id FROM above`, append([]string{sqldb.Nobody}, companies...), sqldb.StillCurrent, sqldb.StillCurrent)
	tree := scout.CompanyTree{}
	for _, link := range links {
		tree[link.Company] = link.Parent
	}
	return tree, err
}
