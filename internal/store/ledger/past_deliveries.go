package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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

func (s *Store) parseMessageID(ctx context.Context, messageID string) (*scout.Slot, scout.CandidateNum, error) {
	var (
		slotID    int64
		candidate scout.CandidateNum
	)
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

type pastDeliveryRow struct {
	deliveryRow
	Address           string           `db:"address"`
	Doubted           sqldb.JobsColumn `db:"doubted"`
	CandidateRevision int64            `db:"candidate_revision"`
	Revision          int64            `db:"revision"`
}

// pastDeliveries returns the mails that a condition selects, in the reverse order of slots.
func (s *Store) pastDeliveries(
	ctx context.Context, slots []*scout.Slot, where string, arg any,
) (mails []PastDelivery, err error) {
	rows, err := sqldb.Select[pastDeliveryRow](ctx, s.db,
		`SELECT d.address, d.doubted, d.candidate_revision, d.revision, `+deliveryColumns+fromDeliveries+
			`WHERE d.slot_id IN (?) AND `+where, idsOf(slots), arg)
	if err != nil {
		return nil, err
	}
	for _, slot := range slices.Backward(slots) {
		for _, row := range rows {
			if row.Slot != slot.ID {
				continue
			}
			mail, err := s.withRecords(ctx, slot, row)
			if err != nil {
				return nil, err
			}
			mails = append(mails, mail)
		}
	}
	return mails, nil
}

// withRecords returns a mail with its candidate and jobs. It takes each record's latest version up to the mail's
// revision, and not the one in force, because the mail may have been suppressed when the record was retired.
func (s *Store) withRecords(ctx context.Context, slot *scout.Slot, row pastDeliveryRow) (PastDelivery, error) {
	mail := PastDelivery{SlotMail: SlotMail{slot, row.delivery()}, Address: row.Address, Doubted: row.Doubted}
	revision := max(row.Revision, row.CandidateRevision, slot.Revision)
	candidates, err := records.QueryCandidates(ctx, s.db,
		`WHERE v.num = ? AND v.revision <= ? ORDER BY v.revision DESC LIMIT 1`,
		row.Candidate, cmp.Or(row.CandidateRevision, revision))
	if err != nil {
		return mail, err
	}
	if len(candidates) > 0 {
		mail.Recipient = candidates[0]
	}
	nums := []scout.JobNum{0}
	for _, job := range slices.Concat(mail.Jobs, mail.Doubted) {
		nums = append(nums, job.Job)
	}
	jobs, err := records.QueryJobs(ctx, s.db, `WHERE v.num IN (?)
		AND v.revision = (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = v.num AND m.revision <= ?)`,
		nums, revision)
	mail.Versions = make(map[scout.JobNum]*scout.JobVersion, len(jobs))
	for _, job := range jobs {
		mail.Versions[job.Num] = job
	}
	return mail, err
}
