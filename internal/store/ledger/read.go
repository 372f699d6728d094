package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

func visible(state scout.DeliveryState) scout.DeliveryState {
	if state == claimed {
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

// RecentlyFailed returns the candidates whose mail failed, in the week up to a slot, for a reason that starts so.
func (s *Store) RecentlyFailed(ctx context.Context, slot *scout.Slot, reason string) (candidates []scout.CandidateNum, err error) {
	err = s.db.SelectContext(ctx, &candidates, `SELECT DISTINCT d.candidate FROM slots s STRAIGHT_JOIN deliveries d FORCE INDEX (by_state)
		ON d.slot_id = s.id AND d.state = 'failed' WHERE s.date >= ? AND INSTR(d.reason, ?) = 1`, (slot.Date - 7).String(), reason)
	return candidates, err
}

// ReasonCount is how many of a slot's mails are in one state for one reason.
type ReasonCount struct {
	State  scout.DeliveryState `json:"state"`
	Reason string              `json:"reason"`
	Mails  int                 `json:"mails"`
}

// Reasons returns the commonest reasons, up to limit, why a slot's mails have not been sent.
func (s *Store) Reasons(ctx context.Context, slot *scout.Slot, limit int) (reasons []ReasonCount, err error) {
	if slot.Run == 0 {
		return nil, nil
	}
	err = s.db.SelectContext(ctx, &reasons, `SELECT state, reason, COUNT(*) AS mails FROM deliveries FORCE INDEX (by_state)
		WHERE slot_id = ? AND state IN ('pending', 'suppressed', 'failed', 'expired', 'unknown') AND reason <> ''
		GROUP BY state, reason ORDER BY mails DESC, state, reason LIMIT ?`, slot.ID, limit)
	return reasons, err
}

// Delivery is a planned mail, as operators see it.
type Delivery struct {
	Candidate   scout.CandidateNum
	CandidateID string
	State       scout.DeliveryState
	Reason      string
	Attempts    int
	ChangedAt   time.Time
	// MailedOn is the day from which its cooldowns count, if it has gone out.
	MailedOn scout.Date
	// Jobs are best first, and JobIDs are theirs.
	Jobs   []scout.ScoredJob
	JobIDs []string
}

// selectDeliveries reads the slot's id, and then a Delivery without JobIDs.
const selectDeliveries = `SELECT d.slot_id, d.candidate, c.id, d.state, d.reason, d.attempts, d.changed_at, ` + mailedOn + `, d.jobs
	FROM deliveries d STRAIGHT_JOIN candidates c ON c.num = d.candidate `

func scanDelivery(rows *sqlx.Rows) (slot int64, d Delivery, err error) {
	err = rows.Scan(&slot, &d.Candidate, &d.CandidateID, &d.State, &d.Reason, &d.Attempts, &d.ChangedAt, (*sqldb.DateColumn)(&d.MailedOn), (*sqldb.JobsColumn)(&d.Jobs))
	d.State = visible(d.State)
	return slot, d, err
}

// PlannedSlots returns every slot that has a plan, by date and then in the order in which they were opened.
func (s *Store) PlannedSlots(ctx context.Context) ([]*scout.Slot, error) {
	return QuerySlots(ctx, s.db, `WHERE run_id IS NOT NULL ORDER BY date, id`)
}

// Deliveries returns a slot's mails in order of candidate id.
func (s *Store) Deliveries(ctx context.Context, slot *scout.Slot) ([]Delivery, error) {
	if slot.Run == 0 {
		return nil, nil
	}
	var mails []Delivery
	err := sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		_, d, err := scanDelivery(rows)
		mails = append(mails, d)
		return err
	}, selectDeliveries+`WHERE d.slot_id = ? ORDER BY c.id`, slot.ID)
	if err != nil {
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
