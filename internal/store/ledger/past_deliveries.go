package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// PastDelivery is a mail of the ledger, with the records that its latest claim read. One that was never
// claimed has those of its plan. Nothing in it comes from a run, so it outlasts the run.
type PastDelivery struct {
	SlotMail
	Address string
	// Doubted are the jobs of earlier attempts that ended unknown.
	Doubted []scout.ScoredJob
	// Recipient is nil, and Versions lacks a job, if the record is gone.
	Recipient *scout.CandidateVersion
	Versions  map[scout.JobNum]*scout.JobVersion

	candidateRevision, revision int64
}

// DeliveriesTo returns every mail that was planned for an address, newest first.
func (s *Store) DeliveriesTo(ctx context.Context, address string) ([]PastDelivery, error) {
	slots, err := s.PlannedSlots(ctx)
	if err != nil {
		return nil, err
	}
	return s.pastDeliveries(ctx, slots, `d.address = ?`, address)
}

// DeliveryOf returns the mail that has a Message-ID.
func (s *Store) DeliveryOf(ctx context.Context, messageID string) (*PastDelivery, error) {
	slot, candidate, err := s.parseMessageID(ctx, messageID)
	if err != nil {
		return nil, err
	}
	mails, err := s.pastDeliveries(ctx, []*scout.Slot{slot}, `d.candidate = ?`, candidate)
	switch {
	case err != nil:
		return nil, err
	case len(mails) == 0:
		return nil, errNoSuchMail
	}
	return &mails[0], nil
}

func (s *Store) parseMessageID(ctx context.Context, messageID string) (slot *scout.Slot, candidate scout.CandidateNum, err error) {
	var slotID int64
	if _, err := fmt.Sscanf(messageID, "%d-%d.", &slotID, &candidate); err != nil {
		return nil, 0, errNoSuchMail
	}
	slots, err := QuerySlots(ctx, s.db, `WHERE id = ?`, slotID)
	if err != nil {
		return nil, 0, err
	}
	if len(slots) == 0 || !strings.HasPrefix(messageID, slots[0].MessageID(candidate, "")) {
		return nil, 0, errNoSuchMail
	}
	return slots[0], candidate, nil
}

// pastDeliveries returns the mails that a condition selects, in the reverse order of slots.
func (s *Store) pastDeliveries(ctx context.Context, slots []*scout.Slot, where string, arg any) (mails []PastDelivery, err error) {
	ids, order := []int64{0}, map[int64]int{}
	for i, slot := range slots {
		ids, order[slot.ID] = append(ids, slot.ID), i
	}
	err = sqldb.EachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			slot int64
			m    PastDelivery
		)
		if err := rows.Scan(&slot, &m.Candidate, &m.CandidateID, &m.Address, &m.State, &m.Reason, &m.Attempts, &m.ChangedAt,
			(*sqldb.JobsColumn)(&m.Jobs), (*sqldb.JobsColumn)(&m.Doubted), &m.candidateRevision, &m.revision); err != nil {
			return err
		}
		m.Slot, m.State = slots[order[slot]], visible(m.State)
		mails = append(mails, m)
		return nil
	}, `SELECT d.slot_id, d.candidate, c.id, d.address, d.state, d.cause, d.attempts, d.changed_at, d.jobs, d.doubted,
		d.candidate_revision, d.revision FROM deliveries d STRAIGHT_JOIN candidates c ON c.num = d.candidate
		WHERE d.slot_id IN (?) AND `+where, ids, arg)
	slices.SortFunc(mails, func(x, y PastDelivery) int { return order[y.Slot.ID] - order[x.Slot.ID] })
	for i := 0; err == nil && i < len(mails); i++ {
		err = s.recall(ctx, &mails[i])
	}
	return mails, err
}

// recall fills in a mail's records. A suppressed mail may be so because a record had just been retired, so
// it takes the latest version up to the revision, not the one in force.
func (s *Store) recall(ctx context.Context, m *PastDelivery) error {
	revision := max(m.revision, m.candidateRevision, m.Slot.Revision)
	if m.candidateRevision == 0 {
		m.candidateRevision = revision
	}
	candidates, err := records.QueryCandidates(ctx, s.db, `WHERE v.num = ? AND v.revision <= ? ORDER BY v.revision DESC LIMIT 1`, m.Candidate, m.candidateRevision)
	if err != nil {
		return err
	}
	if len(candidates) > 0 {
		m.Recipient = candidates[0]
	}
	nums := []scout.JobNum{0}
	for _, job := range slices.Concat(m.Jobs, m.Doubted) {
		nums = append(nums, job.Job)
	}
	jobs, err := records.QueryJobs(ctx, s.db, `WHERE v.num IN (?)
		AND v.revision = (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = v.num AND m.revision <= ?)`, nums, revision)
	m.Versions = make(map[scout.JobNum]*scout.JobVersion, len(jobs))
	for _, job := range jobs {
		m.Versions[job.Num] = job
	}
	return err
}
