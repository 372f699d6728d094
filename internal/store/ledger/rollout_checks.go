package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/rollout"
	"scoutmail/internal/store/sqldb"
)

// Mailboxes returns what stands between some addresses and their mail now, the rollout included.
func (s *Store) Mailboxes(ctx context.Context, r *scout.Rollout, addresses []string) (map[string]*scout.Mailbox, error) {
	boxes, err := consent.LoadMailboxes(ctx, s.db, addresses)
	if err != nil {
		return nil, err
	}
	return boxes, rollout.MarkOutside(ctx, s.db, r, boxes)
}

// eachEmployerJob visits every job that some companies have ever had, with its count in a day's ledger.
func eachEmployerJob(ctx context.Context, db *sqldb.DB, day scout.Date, companies []string, visit func(company string, job scout.JobNum, mails int)) error {
	if len(companies) == 0 {
		return nil
	}
	return sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			company string
			job     scout.JobNum
			mails   int
		)
		err := rows.Scan(&company, &job, &mails)
		visit(company, job, mails)
		return err
	}, `SELECT v.company_id, v.num, COALESCE(m.mails, 0)
		FROM (SELECT DISTINCT company_id, num FROM job_versions FORCE INDEX (by_company) WHERE company_id IN (?)) v
		LEFT JOIN job_mails m ON m.day = ? AND m.job = v.num`, companies, day.String())
}

// Allowance is what a date's mail may still use.
type Allowance struct {
	Rollout *scout.Rollout
	// Mailed counts what each job has used of its quota.
	Mailed map[scout.JobNum]int
	// Employers has what is left of each employer's quota, and Mails of the daily cap.
	Employers map[string]int
	Mails     scout.Opt[int]
}

// Allowance counts imported history up to a revision toward quotas, though not toward the cap. If any jobs
// are named, Mailed may have only those.
func (s *Store) Allowance(ctx context.Context, day scout.Date, revision int64, jobs ...scout.JobNum) (a Allowance, err error) {
	if a.Rollout, err = rollout.New(s.db).Rollout(ctx); err != nil {
		return a, err
	}
	if a.Mails = a.Rollout.DailyCap; a.Mails.Valid {
		var used int
		if err := s.db.GetContext(ctx, &used, `SELECT `+reachedOn+` + (SELECT COALESCE(SUM(mails), 0) FROM shadow_slots WHERE ? AND day = ?)`,
			day.String(), s.db.Shadow, day.String()); err != nil {
			return a, err
		}
		a.Mails.V = max(a.Mails.V-used, 0)
	}
	a.Employers = map[string]int{}
	for company, limit := range a.Rollout.Employers {
		if limit.DailyQuota.Valid {
			a.Employers[company], jobs = limit.DailyQuota.V, nil
		}
	}
	if a.Mailed, err = s.dayMails(ctx, day, revision, jobs...); err != nil {
		return a, err
	}
	return a, eachEmployerJob(ctx, s.db, day, slices.Collect(maps.Keys(a.Employers)), func(company string, job scout.JobNum, _ int) {
		a.Employers[company] -= a.Mailed[job]
	})
}

// reachedOn counts a date's mails that have gone out, or may have.
const reachedOn = `(SELECT COALESCE(SUM(reached), 0) FROM slots WHERE date = ?)`

// employerUse is how much of an employer's quota was used when an exchange began.
type employerUse struct {
	jobs  map[scout.JobNum]bool
	mails int
}

// loadEmployers counts the mail of those of the jobs' employers that have a quota.
func (c *claimer) loadEmployers(jobs []*scout.JobVersion) error {
	var companies []string
	for _, job := range jobs {
		if c.rollout.Employers[job.CompanyID].DailyQuota.Valid && c.employers[job.CompanyID] == nil {
			c.employers[job.CompanyID], companies = &employerUse{jobs: map[scout.JobNum]bool{}}, append(companies, job.CompanyID)
		}
	}
	return eachEmployerJob(c.ctx, c.tx, c.slot.Date, companies, func(company string, job scout.JobNum, mails int) {
		use := c.employers[company]
		use.jobs[job], use.mails = true, use.mails+mails+c.imported.mails[job]
	})
}

// employerSpent reports whether the job's employer has no quota left for a mail.
func (c *claimer) employerSpent(mail *mailRow, job *scout.JobVersion) bool {
	use := c.employers[job.CompanyID]
	if use == nil {
		return false
	}
	used := use.mails
	for num, delta := range c.deltas {
		if use.jobs[num] {
			used += delta
		}
	}
	if hasJob(mail.doubted, job.Num) {
		used--
	}
	return used >= c.rollout.Employers[job.CompanyID].DailyQuota.V
}

// capReached reports whether the daily cap has no room for a mail. One that may have arrived is counted already.
func (c *claimer) capReached(mail *mailRow) bool {
	return c.rollout.DailyCap.Valid && len(mail.doubted) == 0 && c.reachedBefore+c.reached >= c.rollout.DailyCap.V
}
