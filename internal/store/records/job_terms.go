package records

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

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
		err := rows.Scan(&num, &job.ID, &job.CompanyID, &job.Closed,
			(*sqldb.TimeColumn)(&job.ClosesAt), sqldb.OptColumn(&job.DailyQuota))
		jobs[num] = &job
		return err
	}, `SELECT r.num, r.id, v.company_id, v.closed OR r.revision IS NULL, v.closes_at, v.daily_quota
		FROM jobs r STRAIGHT_JOIN job_versions v ON v.num = r.num
		AND v.revision = COALESCE(r.revision, (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = r.num))
		`+where, args...)
	return jobs, err
}
