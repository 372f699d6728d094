package ledger

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// jobMails returns how many of a day's mails carry each job that a further condition selects.
func jobMails(ctx context.Context, db *sqldb.DB, day scout.Date, and string, args ...any) (map[scout.JobNum]int, error) {
	counts := map[scout.JobNum]int{}
	err := sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var (
			job   scout.JobNum
			mails int
		)
		err := rows.Scan(&job, &mails)
		counts[job] = mails
		return err
	}, `SELECT job, mails FROM job_mails WHERE day = ? `+and, append([]any{day.String()}, args...)...)
	return counts, err
}
