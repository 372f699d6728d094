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
	const read = selectDeliveries + `WHERE d.slot_id IN (?) AND `
	var mails []SlotMail
	err = eachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		slot, d, err := scanDelivery(rows)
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

// AllJobTerms is JobTerms for every job.
func (s *Store) AllJobTerms(ctx context.Context) (map[scout.JobNum]*scout.Job, error) {
	return jobTerms(ctx, s.db, ``)
}

// CooledByImports returns those of some pairs that history imported after a run, up to a revision, puts in cooldown.
func (s *Store) CooledByImports(ctx context.Context, run *scout.Run, revision int64, pairs []scout.Pair) (map[scout.Pair]bool, error) {
	var late bool
	if err := s.db.GetContext(ctx, &late, `SELECT `+importedAfter, run.Revision); err != nil || !late {
		return nil, err
	}
	jobs, err := s.AllJobTerms(ctx)
	if err != nil {
		return nil, err
	}
	cooled, offered := map[scout.Pair]bool{}, offers{}
	for _, pair := range pairs {
		offered[pair.Candidate] = append(offered[pair.Candidate], &scout.PlannedMail{Candidate: pair.Candidate, Jobs: []scout.ScoredJob{{Job: pair.Job}}})
	}
	return cooled, s.markCooled(ctx, cooled, cooling{run.Date, run.Settings.Cooldowns}, offered, jobs,
		`AND slot_id IS NULL `+inGap, run.Revision, revision, revision)
}

// DeadCauses returns why those of some jobs that a run left out were so.
func (s *Store) DeadCauses(ctx context.Context, run scout.RunID, jobs []scout.JobNum) (map[scout.JobNum]string, error) {
	causes := map[scout.JobNum]string{}
	return causes, eachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			job   scout.JobNum
			cause string
		)
		err := rows.Scan(&job, &cause)
		causes[job] = cause
		return err
	}, `SELECT job, cause FROM dead_jobs WHERE run_id = ? AND job IN (?)`, run, jobs)
}
