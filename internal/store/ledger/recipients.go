package ledger

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// MailedRevision returns the revision at which the ledger's first mail with just these jobs went to a candidate at
// an address. If the ledger has no such mail it returns 0, at which no job existed.
func (s *Store) MailedRevision(
	ctx context.Context, candidate scout.CandidateNum, address string, jobs []scout.JobNum,
) (int64, error) {
	var mails []struct {
		Revision int64            `db:"revision"`
		Jobs     sqldb.JobsColumn `db:"jobs"`
	}
	// In other states the row's revision may be that of a later claim, whose mail never left.
	if err := sqldb.SelectIn(ctx, s.db, &mails, `SELECT d.revision, d.jobs
		FROM slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id AND d.candidate = ?
		WHERE d.address = ? AND d.state IN `+wentOut+` ORDER BY d.revision`,
		candidate, address); err != nil {
		return 0, err
	}
	for _, mail := range mails {
		if hasJustJobs(mail.Jobs, jobs) {
			return mail.Revision, nil
		}
	}
	return 0, nil
}

func hasJustJobs(mailed []scout.ScoredJob, jobs []scout.JobNum) bool {
	missing := func(job scout.JobNum) bool { return !scout.HasJob(mailed, job) }
	return len(mailed) == len(jobs) && !slices.ContainsFunc(jobs, missing)
}
