package ledger

import (
	"context"
	"maps"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/sqldb"
)

// Each job and each company has a running count for the day and one for the month. So a claim reads two rows for a
// quota, however late in the month it is and however many jobs a company has.

func (s *Store) addCounts(ctx context.Context, date scout.Date, counts []JobCount) error {
	byJob, byCompany := map[scout.JobNum]int{}, map[string]int{}
	for _, count := range counts {
		byJob[count.Job] += count.Mails
		if count.Company != "" {
			byCompany[count.Company] += count.Mails
		}
	}
	if err := s.countJobMails(ctx, date, byJob); err != nil {
		return err
	}
	return s.countCompanyMails(ctx, date, byCompany)
}

func (s *Store) countJobMails(ctx context.Context, date scout.Date, mails map[scout.JobNum]int) error {
	count := sqldb.NewBulk(ctx, s.db, `INSERT INTO job_mails (day, job, mails)`,
		`AS new ON DUPLICATE KEY UPDATE mails = job_mails.mails + new.mails`)
	day := date.String()
	for _, job := range slices.Sorted(maps.Keys(mails)) {
		count.Add(day, job, mails[job])
	}
	if err := count.Flush(); err != nil {
		return err
	}
	return history.AddToMonth(ctx, s.db, history.FromLedger, date, mails)
}

func (s *Store) countCompanyMails(ctx context.Context, date scout.Date, byCompany map[string]int) error {
	count := sqldb.NewBulk(ctx, s.db, `INSERT INTO company_mails (period, first_day, company_id, mails)`,
		`AS new ON DUPLICATE KEY UPDATE mails = company_mails.mails + new.mails`)
	day, month := date.String(), date.Month().First().String()
	for _, company := range slices.Sorted(maps.Keys(byCompany)) {
		count.Add("day", day, company, byCompany[company])
		count.Add("month", month, company, byCompany[company])
	}
	return count.Flush()
}

// JobUses returns what the real mail of a date and of its month has used of some jobs' quotas.
func (s *Store) JobUses(
	ctx context.Context, date scout.Date, jobs []scout.JobNum,
) (map[scout.JobNum]scout.QuotaUse, error) {
	return readUses(ctx, s.db, date, jobs, `
		SELECT job AS owner, mails AS day, 0 AS month FROM job_mails WHERE day = ? AND job IN (?) UNION ALL
		SELECT job, 0, mails FROM job_months WHERE month = ? AND source = 'ledger' AND job IN (?)`)
}

// CompanyUses is JobUses for companies.
func (s *Store) CompanyUses(ctx context.Context, date scout.Date, ids []string) (map[string]scout.QuotaUse, error) {
	return readUses(ctx, s.db, date, ids, `
		SELECT company_id AS owner, mails AS day, 0 AS month FROM company_mails
		WHERE period = 'day' AND first_day = ? AND company_id IN (?) UNION ALL
		SELECT company_id, 0, mails FROM company_mails WHERE period = 'month' AND first_day = ? AND company_id IN (?)`)
}

// readUses runs a query whose arguments are the date, the owners of the quotas, the month and the owners again.
func readUses[K comparable](
	ctx context.Context, db *sqldb.DB, date scout.Date, owners []K, query string,
) (map[K]scout.QuotaUse, error) {
	type row struct {
		Owner K   `db:"owner"`
		Day   int `db:"day"`
		Month int `db:"month"`
	}
	uses := make(map[K]scout.QuotaUse, len(owners))
	add := func(r row) {
		// A count can fall below zero if a job changes company before a mail of its is given back.
		uses[r.Owner] = uses[r.Owner].Plus(scout.QuotaUse{Day: max(r.Day, 0), Month: max(r.Month, 0)})
	}
	for page := range slices.Chunk(owners, sqldb.BatchRows) {
		err := sqldb.Each(ctx, db, add, query, date.String(), page, date.Month().First().String(), page)
		if err != nil {
			return nil, err
		}
	}
	return uses, nil
}
