package store

import (
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// jobFields are the columns of job_versions, in the order of jobValues and scanJob.
const jobFields = `company_id, company_name, title, description, url, closed, closes_at, locations, salary_min,
	salary_max, skills, daily_quota, scout_occupations, scout_industries, scout_skills, scout_min_years,
	scout_max_years, scout_active_days, scout_keywords`

// selectJobs continues with a join or condition on j and v, and is read by scanJob.
const selectJobs = `SELECT j.num, j.id, v.revision, ` + jobFields + ` FROM jobs j JOIN job_versions v ON v.num = j.num `

func jobValues(j *scout.Job) []any {
	s := &j.Scout
	return []any{j.CompanyID, j.CompanyName, j.Title, j.Description, j.URL, j.Closed, timeValue(j.ClosesAt), listValue(j.Locations),
		optValue(j.SalaryMin), optValue(j.SalaryMax), listValue(j.Skills), optValue(j.DailyQuota), listValue(s.Occupations),
		listValue(s.Industries), listValue(s.Skills), optValue(s.MinYears), optValue(s.MaxYears), optValue(s.ActiveDays), s.Keywords}
}

func scanJob(rows *sqlx.Rows) (*scout.JobVersion, error) {
	var j scout.JobVersion
	s := &j.Scout
	return &j, rows.Scan(&j.Num, &j.ID, &j.Revision, &j.CompanyID, &j.CompanyName, &j.Title, &j.Description, &j.URL, &j.Closed,
		(*timeColumn)(&j.ClosesAt), (*listColumn)(&j.Locations), optColumn(&j.SalaryMin), optColumn(&j.SalaryMax),
		(*listColumn)(&j.Skills), optColumn(&j.DailyQuota), (*listColumn)(&s.Occupations), (*listColumn)(&s.Industries),
		(*listColumn)(&s.Skills), optColumn(&s.MinYears), optColumn(&s.MaxYears), optColumn(&s.ActiveDays), &s.Keywords)
}

// queryJobs reads the versions that a condition on j and v selects.
func queryJobs(ctx context.Context, db sqlx.QueryerContext, where string, args ...any) ([]*scout.JobVersion, error) {
	var found []*scout.JobVersion
	err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		j, err := scanJob(rows)
		found = append(found, j)
		return err
	}, selectJobs+where, args...)
	return found, err
}

// JobsBetween returns the jobs numbered from first up to but not including end, as of a revision.
func (s *Store) JobsBetween(ctx context.Context, revision int64, first, end scout.JobNum) ([]*scout.JobVersion, error) {
	return queryJobs(ctx, s.db, `WHERE v.num >= ? AND v.num < ? AND v.revision <= ? AND v.until_revision > ? ORDER BY v.num`,
		first, end, revision, revision)
}

// JobsAt returns those of the numbered jobs that exist as of a revision, in order of number.
func (s *Store) JobsAt(ctx context.Context, revision int64, nums []scout.JobNum) ([]*scout.JobVersion, error) {
	return queryJobs(ctx, s.db, `WHERE v.num IN (?) AND v.revision <= ? AND v.until_revision > ? ORDER BY v.num`,
		nums, revision, revision)
}

// Job returns one job as of a revision.
func (s *Store) Job(ctx context.Context, revision int64, id string) (*scout.JobVersion, error) {
	found, err := queryJobs(ctx, s.db, `WHERE j.id = ? AND v.revision <= ? AND v.until_revision > ?`, id, revision, revision)
	return only(found, err, fmt.Sprintf("job %q", id))
}

// JobEnd returns a number above that of every job.
func (s *Store) JobEnd(ctx context.Context) (end scout.JobNum, err error) {
	err = s.db.GetContext(ctx, &end, `SELECT COALESCE(MAX(num), 0) + 1 FROM jobs`)
	return end, err
}

// Employers returns, by job number, the company that each job last had as of a revision. Retired jobs
// count, since their mail still keeps their employer in its cooldown.
func (s *Store) Employers(ctx context.Context, revision int64) ([]string, error) {
	end, err := s.JobEnd(ctx)
	if err != nil {
		return nil, err
	}
	employers := make([]string, end)
	return employers, eachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			num     scout.JobNum
			company string
		)
		err := rows.Scan(&num, &company)
		employers[num] = company
		return err
	}, `SELECT num, company_id FROM job_versions WHERE num < ? AND revision <= ? ORDER BY num, revision`, end, revision)
}
