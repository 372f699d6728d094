package ledger

import (
	"context"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// visible returns a state as readers see it.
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
	type count struct {
		State scout.DeliveryState `db:"state"`
		Mails int                 `db:"mails"`
	}
	err = sqldb.Each(ctx, s.db, func(c count) { tally.Add(visible(c.State), c.Mails) },
		`SELECT state, COUNT(*) AS mails FROM deliveries FORCE INDEX (by_state) WHERE slot_id = ? GROUP BY state`,
		slot.ID)
	return tally, err
}

// RecentlyFailed returns the candidates whose mail failed, in the week up to a slot, for a kind of reason.
func (s *Store) RecentlyFailed(ctx context.Context, slot *scout.Slot, code reason.Code) ([]scout.CandidateNum, error) {
	return sqldb.Select[scout.CandidateNum](ctx, s.db, `SELECT DISTINCT d.candidate
		FROM slots s STRAIGHT_JOIN deliveries d FORCE INDEX (by_state) ON d.slot_id = s.id AND d.state = 'failed'
		WHERE s.date >= ? AND JSON_VALUE(NULLIF(d.cause, ''), '$.code') = ?`, (slot.Date - 7).String(), code)
}

// ReasonCount is how many of a slot's mails are in one state for one reason.
type ReasonCount struct {
	State  scout.DeliveryState `json:"state" db:"state"`
	Reason reason.Reason       `json:"reason" db:"cause"`
	Mails  int                 `json:"mails" db:"mails"`
}

// Reasons returns the commonest reasons, up to limit, why a slot's mails have not been sent, or have bounced.
func (s *Store) Reasons(ctx context.Context, slot *scout.Slot, limit int) (reasons []ReasonCount, err error) {
	if slot.Run == 0 {
		return nil, nil
	}
	err = s.db.SelectContext(ctx, &reasons, `
		SELECT state, cause, COUNT(*) AS mails FROM deliveries FORCE INDEX (by_state)
		WHERE slot_id = ? AND state IN ('pending', 'suppressed', 'failed', 'expired', 'unknown', 'bounced')
			AND cause <> ''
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

// The parts of a query for deliveryRow.
const (
	deliveryColumns = `d.slot_id, d.candidate, c.id AS candidate_id, d.state, d.cause, d.attempts, d.changed_at,
		` + mailedOn + ` AS mailed_on, d.jobs, d.dropped`
	fromDeliveries = ` FROM deliveries d STRAIGHT_JOIN candidates c ON c.num = d.candidate `
)

type deliveryRow struct {
	Slot        int64               `db:"slot_id"`
	Candidate   scout.CandidateNum  `db:"candidate"`
	CandidateID string              `db:"candidate_id"`
	State       scout.DeliveryState `db:"state"`
	Reason      reason.Reason       `db:"cause"`
	Attempts    int                 `db:"attempts"`
	ChangedAt   time.Time           `db:"changed_at"`
	MailedOn    sqldb.DateColumn    `db:"mailed_on"`
	Jobs        sqldb.JobsColumn    `db:"jobs"`
	Dropped     []byte              `db:"dropped"`
}

func (r deliveryRow) delivery() Delivery {
	return Delivery{
		Candidate: r.Candidate, CandidateID: r.CandidateID, State: visible(r.State), Reason: r.Reason,
		Attempts: r.Attempts, ChangedAt: r.ChangedAt, MailedOn: scout.Date(r.MailedOn),
		Jobs: r.Jobs, Dropped: r.Dropped,
	}
}

// queryDeliveries returns mails without JobIDs. from is the query from its FROM clause on.
func (s *Store) queryDeliveries(ctx context.Context, from string, args ...any) (mails []Delivery, err error) {
	add := func(row deliveryRow) { mails = append(mails, row.delivery()) }
	err = sqldb.Each(ctx, s.db, add, `SELECT `+deliveryColumns+from, args...)
	return mails, err
}

// PlannedSlots returns every slot that has a plan, by date and then in the order in which they were opened.
func (s *Store) PlannedSlots(ctx context.Context) ([]*scout.Slot, error) {
	return QuerySlots(ctx, s.db, `WHERE run_id IS NOT NULL ORDER BY date, id`)
}

// Mails returns a slot's mails to some candidates, or to all if candidates is nil, in order of id and without JobIDs.
func (s *Store) Mails(ctx context.Context, slot *scout.Slot, nums []scout.CandidateNum) ([]Delivery, error) {
	if slot.Run == 0 || nums != nil && len(nums) == 0 {
		return nil, nil
	}
	where, args := `WHERE d.slot_id = ?`, []any{slot.ID}
	if nums != nil {
		where, args = where+` AND d.candidate IN (?)`, append(args, nums)
	}
	return s.queryDeliveries(ctx, fromDeliveries+where+` ORDER BY c.id`, args...)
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
