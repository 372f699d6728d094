package store

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// SlotMail is a planned mail and its slot.
type SlotMail struct {
	Slot *scout.Slot
	Delivery
}

// MailsTo returns the ledger's mails to a candidate and to their address, newest first, without JobIDs.
func (s *Store) MailsTo(ctx context.Context, candidate scout.CandidateNum, address string) ([]SlotMail, error) {
	slots, err := s.PlannedSlots(ctx)
	if err != nil || len(slots) == 0 {
		return nil, err
	}
	ids, order := make([]int64, len(slots)), map[int64]int{}
	for i, slot := range slots {
		ids[i], order[slot.ID] = slot.ID, i
	}
	const read = `SELECT d.slot_id, d.candidate, c.id, d.state, d.reason, d.attempts, d.changed_at, d.jobs
		FROM deliveries d STRAIGHT_JOIN candidates c ON c.num = d.candidate WHERE d.slot_id IN (?) AND `
	var mails []SlotMail
	err = eachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			slot int64
			d    Delivery
		)
		err := rows.Scan(&slot, &d.Candidate, &d.CandidateID, &d.State, &d.Reason, &d.Attempts, &d.ChangedAt, (*jobsColumn)(&d.Jobs))
		d.State = visible(d.State)
		mails = append(mails, SlotMail{slots[order[slot]], d})
		return err
	}, read+`d.candidate = ? UNION `+read+`d.address = ?`, ids, candidate, ids, address)
	slices.SortStableFunc(mails, func(x, y SlotMail) int { return order[y.Slot.ID] - order[x.Slot.ID] })
	return mails, err
}

// Mailbox returns what stands between an address and its mail now.
func (s *Store) Mailbox(ctx context.Context, address string) (*scout.Mailbox, error) {
	boxes, err := loadMailboxes(ctx, s.db, []string{address})
	return boxes[address], err
}

// JobTerms returns, of some jobs as they are now, their ids, employers and quotas and whether they are open.
func (s *Store) JobTerms(ctx context.Context, nums []scout.JobNum) (map[scout.JobNum]*scout.Job, error) {
	return jobTerms(ctx, s.db, `WHERE r.num IN (?)`, nums)
}

// QuotaUsed returns how many of a day's mails carry a job, imported ones included.
func (s *Store) QuotaUsed(ctx context.Context, day scout.Date, job scout.JobNum) (int, error) {
	imported, err := s.importedMails(ctx, day, stillCurrent-1)
	if err != nil {
		return 0, err
	}
	own, err := jobMails(ctx, s.db, day, `AND job = ?`, job)
	return imported[job] + own[job], err
}

// DeadCause returns why a job was left out of a run, or "" if it was not.
func (s *Store) DeadCause(ctx context.Context, run scout.RunID, job scout.JobNum) (cause string, err error) {
	err = s.db.GetContext(ctx, &cause, `SELECT COALESCE(MAX(cause), '') FROM dead_jobs WHERE run_id = ? AND job = ?`, run, job)
	return cause, err
}
