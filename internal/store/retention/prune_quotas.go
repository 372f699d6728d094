package retention

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// quotaMonths is how many months before the oldest kept mail can still be reported on.
const quotaMonths = 24

// deleteQuotaUse deletes the daily counts before first, and the monthly ones that are too old to report on.
func (p *pruner) deleteQuotaUse(ctx context.Context, first scout.Date) error {
	day, month := first.String(), first.Month().Add(-quotaMonths).First().String()
	for _, old := range []sqldb.Statement{
		sqldb.Stmt(`DELETE FROM job_mails WHERE day < ?`, day),
		sqldb.Stmt(`DELETE FROM company_mails WHERE period = 'day' AND first_day < ?`, day),
		sqldb.Stmt(`DELETE FROM company_mails WHERE period = 'month' AND first_day < ?`, month),
		sqldb.Stmt(`DELETE FROM job_months WHERE month < ?`, month),
		sqldb.Stmt(`DELETE FROM former_company_terms WHERE until_time < ?`, month),
	} {
		if err := p.deleteAll(ctx, pruneRows, old.Text, old.Args...); err != nil {
			return err
		}
	}
	return nil
}
