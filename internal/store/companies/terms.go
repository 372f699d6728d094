package companies

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

const termsFields = `company_id, name, daily_quota, monthly_quota`

type termsRow struct {
	Company      string        `db:"company_id"`
	Name         string        `db:"name"`
	DailyQuota   sql.Null[int] `db:"daily_quota"`
	MonthlyQuota sql.Null[int] `db:"monthly_quota"`
	Stopped      bool          `db:"stopped"`
}

func (r termsRow) terms() scout.CompanyTerms {
	return scout.CompanyTerms{
		Name: r.Name, DailyQuota: scout.Opt[int](r.DailyQuota), MonthlyQuota: scout.Opt[int](r.MonthlyQuota),
	}
}

// Limits returns the companies that are stopped, or have a name or a quota.
func Limits(ctx context.Context, db *sqldb.DB) (map[string]scout.EmployerLimit, error) {
	limits := map[string]scout.EmployerLimit{}
	err := sqldb.Each(ctx, db, func(r termsRow) {
		limit := scout.EmployerLimit{Stopped: r.Stopped, CompanyTerms: r.terms()}
		if limit != (scout.EmployerLimit{}) {
			limits[r.Company] = limit
		}
	}, `SELECT stopped, `+termsFields+` FROM employer_limits`)
	return limits, err
}

// TermsEdit changes the terms of some companies in place. The map lacks the companies that have none.
type TermsEdit func(terms map[string]scout.CompanyTerms)

// EditTerms changes companies' names and quotas. Slots in progress follow the change from their next claim.
func (s *Store) EditTerms(ctx context.Context, mode imports.Mode, edit TermsEdit) error {
	if mode == imports.DryRun {
		return nil
	}
	return imports.ReviseIn(ctx, s.db, mode, func(tx *sqldb.DB, next int64) (bool, error) {
		changed, err := EditTerms(ctx, tx, next, edit)
		return len(changed) > 0, err
	})
}

// EditTerms makes the change under a revision that the caller has taken, and returns the companies that it changed.
func EditTerms(ctx context.Context, db *sqldb.DB, revision int64, edit TermsEdit) (changed []string, err error) {
	err = db.InLedger(ctx, func(tx *sqldb.DB) error {
		before, err := readTerms(ctx, tx, `SELECT `+termsFields+` FROM employer_limits`)
		if err != nil {
			return err
		}
		after := maps.Clone(before)
		edit(after)
		changed = slices.Sorted(maps.Keys(after))
		changed = slices.DeleteFunc(changed, func(id string) bool { return after[id] == before[id] })
		if len(changed) == 0 {
			return nil
		}
		former := sqldb.NewBulk(ctx, tx, `INSERT INTO former_company_terms (until_revision, `+termsFields+`)`, ``)
		current := sqldb.NewBulk(ctx, tx, `INSERT INTO employer_limits (`+termsFields+`)`, `AS new ON DUPLICATE KEY
			UPDATE name = new.name, daily_quota = new.daily_quota, monthly_quota = new.monthly_quota`)
		var named []Company
		for _, id := range changed {
			was, is := before[id], after[id]
			former.Add(revision, id, was.Name, sqldb.OptValue(was.DailyQuota), sqldb.OptValue(was.MonthlyQuota))
			current.Add(id, is.Name, sqldb.OptValue(is.DailyQuota), sqldb.OptValue(is.MonthlyQuota))
			named = append(named, Company{ID: id, Name: is.Name})
		}
		for _, insert := range []*sqldb.Bulk{former, current} {
			if err := insert.Flush(); err != nil {
				return err
			}
		}
		if err := NoteCompanies(ctx, tx, named); err != nil {
			return err
		}
		return sqldb.ExecIn(ctx, tx, `UPDATE rollout SET version = version + 1 WHERE id = 1`)
	})
	return changed, err
}

// FormerTerms returns the terms that were replaced by the changes that a condition on former_company_terms selects.
// Of several changes to one company, the earliest counts.
func FormerTerms(ctx context.Context, db *sqldb.DB, where string, args ...any) (map[string]scout.CompanyTerms, error) {
	query := `SELECT ` + termsFields + ` FROM former_company_terms WHERE ` + where + ` ORDER BY until_revision DESC`
	return readTerms(ctx, db, query, args...)
}

// TermsAt returns the terms that held at a time. It knows only of the changes that imports have made since.
func (s *Store) TermsAt(ctx context.Context, at time.Time) (map[string]scout.CompanyTerms, error) {
	terms, err := readTerms(ctx, s.db, `SELECT `+termsFields+` FROM employer_limits`)
	if err != nil {
		return nil, err
	}
	former, err := FormerTerms(ctx, s.db, `until_time >= ?`, at)
	maps.Copy(terms, former)
	return terms, err
}

func readTerms(ctx context.Context, db *sqldb.DB, query string, args ...any) (map[string]scout.CompanyTerms, error) {
	terms := map[string]scout.CompanyTerms{}
	err := sqldb.Each(ctx, db, func(r termsRow) { terms[r.Company] = r.terms() }, query, args...)
	return terms, err
}
