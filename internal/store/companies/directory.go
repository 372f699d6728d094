package companies

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Find returns, in order, the ids of the companies whose id or name contains some text. No text finds them all.
func (s *Store) Find(ctx context.Context, text string) ([]string, error) {
	key := scout.CompanyKey(text)
	return sqldb.Select[string](ctx, s.db, `SELECT DISTINCT company_id FROM company_names
		WHERE INSTR(company_id, ?) OR ? <> '' AND INSTR(name_key, ?) ORDER BY company_id`, text, key, key)
}

// Summary is what a list shows of a company.
type Summary struct {
	// Name is the imported one, or else one that a job of the company's gives.
	Name     string `db:"name"`
	OpenJobs int    `db:"open_jobs"`
}

// Summaries returns the summary of each of some companies.
func (s *Store) Summaries(ctx context.Context, ids []string) (map[string]Summary, error) {
	type row struct {
		ID string `db:"company_id"`
		Summary
	}
	summaries := make(map[string]Summary, len(ids))
	add := func(r row) {
		known := summaries[r.ID]
		summaries[r.ID] = Summary{Name: cmp.Or(known.Name, r.Name), OpenJobs: known.OpenJobs + r.OpenJobs}
	}
	for page := range slices.Chunk(ids, sqldb.BatchRows) {
		err := sqldb.Each(ctx, s.db, add, `SELECT company_id, name FROM employer_limits WHERE company_id IN (?)`, page)
		if err != nil {
			return nil, err
		}
		err = sqldb.Each(ctx, s.db, add, `SELECT company_id, MAX(company_name) AS name, SUM(`+isOpen+`) AS open_jobs
			FROM job_versions v WHERE company_id IN (?) AND `+sqldb.InForce("v")+` GROUP BY company_id`, page)
		if err != nil {
			return nil, err
		}
	}
	return summaries, nil
}

// isOpen holds for a version of a job that takes candidates now.
const isOpen = `NOT closed AND (closes_at IS NULL OR closes_at >= NOW(6))`

// Job is what a company's page shows of one of its jobs.
type Job struct {
	Num          scout.JobNum  `db:"num"`
	ID           string        `db:"id"`
	Title        string        `db:"title"`
	Open         bool          `db:"is_open"`
	DailyQuota   sql.Null[int] `db:"daily_quota"`
	MonthlyQuota sql.Null[int] `db:"monthly_quota"`
}

// Jobs returns a company's current jobs, in order of id.
func (s *Store) Jobs(ctx context.Context, company string) ([]Job, error) {
	return sqldb.Select[Job](ctx, s.db, `SELECT j.num, j.id, title, `+isOpen+` AS is_open, daily_quota, monthly_quota
		FROM job_versions v STRAIGHT_JOIN jobs j ON j.num = v.num
		WHERE company_id = ? AND `+sqldb.InForce("v")+` ORDER BY j.id`, company)
}
