package records

import (
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// jobFields are the columns of job_versions, in the order of jobValues and scanJob.
const jobFields = `company_id, company_name, title, description, url, closed, closes_at, locations, salary_min,
	salary_max, skills, daily_quota, scout_occupations, scout_industries, scout_skills, scout_min_years,
	scout_max_years, scout_active_days, scout_keywords`

// selectJobs continues with a join or condition on j and v, and is read by scanJob.
const selectJobs = `SELECT j.num, j.id, v.revision, ` + jobFields + ` FROM jobs j JOIN job_versions v ON v.num = j.num `

func jobValues(j *scout.Job) []any {
	s := &j.Scout
	return []any{j.CompanyID, j.CompanyName, j.Title, j.Description, j.URL, j.Closed, sqldb.TimeValue(j.ClosesAt), sqldb.ListValue(j.Locations),
		sqldb.OptValue(j.SalaryMin), sqldb.OptValue(j.SalaryMax), sqldb.ListValue(j.Skills), sqldb.OptValue(j.DailyQuota), sqldb.ListValue(s.Occupations),
		sqldb.ListValue(s.Industries), sqldb.ListValue(s.Skills), sqldb.OptValue(s.MinYears), sqldb.OptValue(s.MaxYears), sqldb.OptValue(s.ActiveDays), s.Keywords}
}

func scanJob(rows *sqlx.Rows) (*scout.JobVersion, error) {
	var j scout.JobVersion
	s := &j.Scout
	return &j, rows.Scan(&j.Num, &j.ID, &j.Revision, &j.CompanyID, &j.CompanyName, &j.Title, &j.Description, &j.URL, &j.Closed,
		(*sqldb.TimeColumn)(&j.ClosesAt), (*sqldb.ListColumn)(&j.Locations), sqldb.OptColumn(&j.SalaryMin), sqldb.OptColumn(&j.SalaryMax),
		(*sqldb.ListColumn)(&j.Skills), sqldb.OptColumn(&j.DailyQuota), (*sqldb.ListColumn)(&s.Occupations), (*sqldb.ListColumn)(&s.Industries),
		(*sqldb.ListColumn)(&s.Skills), sqldb.OptColumn(&s.MinYears), sqldb.OptColumn(&s.MaxYears), sqldb.OptColumn(&s.ActiveDays), &s.Keywords)
}

// QueryJobs reads the versions that a condition on j and v selects.
func QueryJobs(ctx context.Context, db *sqldb.DB, where string, args ...any) ([]*scout.JobVersion, error) {
	var found []*scout.JobVersion
	err := sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		j, err := scanJob(rows)
		found = append(found, j)
		return err
	}, selectJobs+where, args...)
	return found, err
}

// JobsBetween returns the jobs numbered from first up to but not including end, as of a revision.
func (s *Store) JobsBetween(ctx context.Context, revision int64, first, end scout.JobNum) ([]*scout.JobVersion, error) {
	return QueryJobs(ctx, s.db, `WHERE v.num >= ? AND v.num < ? AND v.revision <= ? AND v.until_revision > ? ORDER BY v.num`,
		first, end, revision, revision)
}

// JobsAt returns those of the numbered jobs that exist as of a revision, in order of number.
func (s *Store) JobsAt(ctx context.Context, revision int64, nums []scout.JobNum) ([]*scout.JobVersion, error) {
	return QueryJobs(ctx, s.db, `WHERE v.num IN (?) AND v.revision <= ? AND v.until_revision > ? ORDER BY v.num`,
		nums, revision, revision)
}

// Job returns one job as of a revision.
func (s *Store) Job(ctx context.Context, revision int64, id string) (*scout.JobVersion, error) {
	found, err := QueryJobs(ctx, s.db, `WHERE j.id = ? AND v.revision <= ? AND v.until_revision > ?`, id, revision, revision)
	return sqldb.Only(found, err, fmt.Sprintf("job %q", id))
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
	return employers, sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			num     scout.JobNum
			company string
		)
		err := rows.Scan(&num, &company)
		employers[num] = company
		return err
	}, `SELECT num, company_id FROM job_versions WHERE num < ? AND revision <= ? ORDER BY num, revision`, end, revision)
}

// JobTerms returns, of some jobs as they are now, their ids, employers and quotas and whether they are open.
func (s *Store) JobTerms(ctx context.Context, nums []scout.JobNum) (map[scout.JobNum]*scout.Job, error) {
	return JobTerms(ctx, s.db, `WHERE r.num IN (?)`, nums)
}

// AllJobTerms is JobTerms for every job.
func (s *Store) AllJobTerms(ctx context.Context) (map[scout.JobNum]*scout.Job, error) {
	return JobTerms(ctx, s.db, ``)
}

// JobTerms returns, of the jobs that a condition on r selects, what decides whether they may be mailed.
// A retired job is closed.
func JobTerms(ctx context.Context, db *sqldb.DB, where string, args ...any) (map[scout.JobNum]*scout.Job, error) {
	jobs := map[scout.JobNum]*scout.Job{}
	err := sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			num scout.JobNum
			job scout.Job
		)
		err := rows.Scan(&num, &job.ID, &job.CompanyID, &job.Closed, (*sqldb.TimeColumn)(&job.ClosesAt), sqldb.OptColumn(&job.DailyQuota))
		jobs[num] = &job
		return err
	}, `SELECT r.num, r.id, v.company_id, v.closed OR r.revision IS NULL, v.closes_at, v.daily_quota
		FROM jobs r STRAIGHT_JOIN job_versions v ON v.num = r.num
		AND v.revision = COALESCE(r.revision, (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = r.num)) `+where, args...)
	return jobs, err
}
