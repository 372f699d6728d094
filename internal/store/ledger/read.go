package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

func visible(state scout.DeliveryState) scout.DeliveryState {
	if state == Claimed {
		return scout.Pending
	}
	return state
}

// Tally counts a slot's mails. A slot whose plan is not complete has none.
func (s *Store) Tally(ctx context.Context, slot *scout.Slot) (tally scout.Tally, err error) {
	if slot.Run == 0 {
		return tally, nil
	}
	err = sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			state scout.DeliveryState
			mails int
		)
		if err := rows.Scan(&state, &mails); err != nil {
			return err
		}
		tally.Add(visible(state), mails)
		return nil
	}, `SELECT state, COUNT(*) FROM deliveries FORCE INDEX (by_state) WHERE slot_id = ? GROUP BY state`, slot.ID)
	return tally, err
}

// RecentlyFailed returns the candidates whose mail failed, in the week up to a slot, for a kind of reason.
func (s *Store) RecentlyFailed(ctx context.Context, slot *scout.Slot, code reason.Code) (candidates []scout.CandidateNum, err error) {
	err = s.db.SelectContext(ctx, &candidates, `SELECT DISTINCT d.candidate FROM slots s STRAIGHT_JOIN deliveries d FORCE INDEX (by_state)
		ON d.slot_id = s.id AND d.state = 'failed' WHERE s.date >= ? AND JSON_VALUE(NULLIF(d.cause, ''), '$.code') = ?`, (slot.Date - 7).String(), code)
	return candidates, err
}

// ReasonCount is how many of a slot's mails are in one state for one reason.
type ReasonCount struct {
	State  scout.DeliveryState `json:"state"`
	Reason reason.Reason       `json:"reason"`
	Mails  int                 `json:"mails"`
}

// Reasons returns the commonest reasons, up to limit, why a slot's mails have not been sent.
func (s *Store) Reasons(ctx context.Context, slot *scout.Slot, limit int) (reasons []ReasonCount, err error) {
	if slot.Run == 0 {
		return nil, nil
	}
	err = s.db.SelectContext(ctx, &reasons, `SELECT state, cause AS reason, COUNT(*) AS mails FROM deliveries FORCE INDEX (by_state)
		WHERE slot_id = ? AND state IN ('pending', 'suppressed', 'failed', 'expired', 'unknown') AND cause <> ''
		GROUP BY state, cause ORDER BY mails DESC, state, cause LIMIT ?`, slot.ID, limit)
	return reasons, err
}

// Delivery is a planned mail, as operators see it.
type Delivery struct {
	Candidate   scout.CandidateNum
	CandidateID string
	State       scout.DeliveryState
	Reason      reason.Reason
	Attempts    int
	ChangedAt   time.Time
	// MailedOn is the day from which its cooldowns count, if it has gone out.
	MailedOn scout.Date
	// Jobs are best first, and JobIDs are theirs.
	Jobs   []scout.ScoredJob
	JobIDs []string
	// Dropped is a packed record of the jobs that its claims left out.
	Dropped []byte
}

// selectDeliveries reads the slot's id, and then a Delivery without JobIDs.
const selectDeliveries = `SELECT d.slot_id, d.candidate, c.id, d.state, d.cause, d.attempts, d.changed_at, ` + mailedOn + `, d.jobs, d.dropped
	FROM deliveries d STRAIGHT_JOIN candidates c ON c.num = d.candidate `

func scanDelivery(rows *sqlx.Rows) (slot int64, d Delivery, err error) {
	err = rows.Scan(&slot, &d.Candidate, &d.CandidateID, &d.State, &d.Reason, &d.Attempts, &d.ChangedAt, (*sqldb.DateColumn)(&d.MailedOn), (*sqldb.JobsColumn)(&d.Jobs), &d.Dropped)
	d.State = visible(d.State)
	return slot, d, err
}

// PlannedSlots returns every slot that has a plan, by date and then in the order in which they were opened.
func (s *Store) PlannedSlots(ctx context.Context) ([]*scout.Slot, error) {
	return QuerySlots(ctx, s.db, `WHERE run_id IS NOT NULL ORDER BY date, id`)
}

// Mails returns a slot's mails to some candidates, or to all if candidates is nil, in order of id and without JobIDs.
func (s *Store) Mails(ctx context.Context, slot *scout.Slot, nums []scout.CandidateNum) (mails []Delivery, err error) {
	if slot.Run == 0 {
		return nil, nil
	}
	where, args := `WHERE d.slot_id = ?`, []any{slot.ID}
	if nums != nil {
		where, args = where+` AND d.candidate IN (?)`, append(args, nums)
	}
	err = sqldb.EachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		_, d, err := scanDelivery(rows)
		mails = append(mails, d)
		return err
	}, selectDeliveries+where+` ORDER BY c.id`, args...)
	return mails, err
}

// Deliveries returns all of a slot's mails in order of candidate id, with JobIDs.
func (s *Store) Deliveries(ctx context.Context, slot *scout.Slot) ([]Delivery, error) {
	mails, err := s.Mails(ctx, slot, nil)
	if err != nil || len(mails) == 0 {
		return nil, err
	}
	ids, err := records.New(s.db).JobIDs(ctx)
	if err != nil {
		return nil, err
	}
	for i := range mails {
		for _, job := range mails[i].Jobs {
			mails[i].JobIDs = append(mails[i].JobIDs, ids[job.Job])
		}
	}
	return mails, nil
}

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
	err = sqldb.EachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		slot, d, err := scanDelivery(rows)
		mails = append(mails, SlotMail{slots[order[slot]], d})
		return err
	}, read+`d.candidate = ? UNION `+read+`d.address = ?`, ids, candidate, ids, address)
	slices.SortStableFunc(mails, func(x, y SlotMail) int { return order[y.Slot.ID] - order[x.Slot.ID] })
	return mails, err
}
