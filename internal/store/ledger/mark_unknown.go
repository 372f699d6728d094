package ledger

import (
	"context"

	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// unsent lists the states of a mail that may have gone since a backup was taken. A slot can expire before it is
// reconciled, and a failed mail may have been redriven.
const unsent = `('pending', 'claimed', 'expired', 'failed')`

// MarkUnknown makes a page of a slot's unsent mails unknown, as if mailed on a day, and counts them toward quotas.
// It reports whether there were any. The caller holds the ledger's lock.
func (s *Store) MarkUnknown(ctx context.Context, slot *scout.Slot, why reason.Reason, day scout.Date) (bool, error) {
	mails, err := sqldb.Select[Mail](ctx, s.db, `SELECT `+mailFields+` FROM deliveries FORCE INDEX (by_state)
		WHERE slot_id = ? AND state IN `+unsent+` LIMIT ?`, slot.ID, sqldb.PageRows)
	if err != nil || len(mails) == 0 {
		return false, err
	}
	change := policy.Usage{Jobs: map[scout.JobNum]int{}}
	candidates := make([]scout.CandidateNum, len(mails))
	for i, mail := range mails {
		candidates[i] = mail.Candidate
		// A claim or an earlier attempt may have counted some of its jobs already.
		change.Add(mail.Counted(), -1)
		mail.State = scout.Unknown
		change.Add(mail.Counted(), 1)
	}
	_, err = EndMails(ctx, s.db, `, state = 'unknown', reason = ?, cause = ?, claim = '', mailed_on = ?
		WHERE slot_id = ? AND state IN `+unsent+` AND candidate IN (?)`,
		why.String(), why, day.String(), slot.ID, candidates)
	if err != nil {
		return false, err
	}
	return true, s.AddUsage(ctx, slot, change)
}
