package ledger

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// ListedMail is a planned mail, as the list of a candidate's or a job's mail has it.
type ListedMail struct {
	Date        sqldb.DateColumn    `db:"date"`
	Name        string              `db:"name"`
	SlotID      int64               `db:"slot_id"`
	Run         scout.RunID         `db:"run_id"`
	Candidate   scout.CandidateNum  `db:"candidate"`
	CandidateID string              `db:"candidate_id"`
	Address     string              `db:"address"`
	State       scout.DeliveryState `db:"state"`
	Reason      reason.Reason       `db:"cause"`
	ChangedAt   time.Time           `db:"changed_at"`
	Jobs        sqldb.JobsColumn    `db:"jobs"`
	// Revision is that of the records which the mail was made from.
	Revision int64 `db:"revision"`
}

// Slot returns the key of the mail's slot.
func (m ListedMail) Slot() scout.SlotKey {
	return scout.SlotKey{Date: scout.Date(m.Date), Name: m.Name}
}

// selectListed reads the slots first, since every index of deliveries starts with the slot.
const selectListed = `SELECT s.date, s.name, s.id AS slot_id, s.run_id, d.candidate, c.id AS candidate_id, d.address,
		IF(d.state = 'claimed', 'pending', d.state) AS state, d.cause, d.changed_at, d.jobs,
		GREATEST(d.revision, d.candidate_revision, s.revision) AS revision
	FROM slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id STRAIGHT_JOIN candidates c ON c.num = d.candidate
	WHERE s.run_id IS NOT NULL AND `

// MailsFor returns the mails to a candidate or to an address, newest first. Candidate 0 is nobody.
func (s *Store) MailsFor(ctx context.Context, candidate scout.CandidateNum, address string) ([]ListedMail, error) {
	const query = selectListed + `d.candidate = ? UNION ` + selectListed + `d.address = ?
		ORDER BY date DESC, slot_id DESC, candidate`
	return sqldb.Select[ListedMail](ctx, s.db, query, candidate, address)
}

// MailsWithJob returns up to limit of the latest mails that carried a job, or may have. No index leads from a job to
// its mails, so it reads the slots of the days on which the job was mailed, until it has enough.
func (s *Store) MailsWithJob(ctx context.Context, job scout.JobNum, limit int) ([]ListedMail, error) {
	slots, err := sqldb.Select[int64](ctx, s.db, `SELECT s.id FROM slots s
		STRAIGHT_JOIN job_mails m ON m.day = s.date AND m.job = ? AND m.mails > 0 ORDER BY s.date DESC, s.id DESC`, job)
	if err != nil {
		return nil, err
	}
	// Each packed entry starts with its job's number. LOCATE is quick, and the pattern rejects bytes that only look so.
	const query = selectListed + `s.id = ? AND ` + reached + ` AND LOCATE(?, d.jobs) > 0 AND HEX(d.jobs) REGEXP ?
		ORDER BY d.candidate LIMIT ?`
	number := binary.BigEndian.AppendUint32(nil, job)
	entryBytes := len(sqldb.PackShortlist(make([]scout.ScoredJob, 1)))
	pattern := fmt.Sprintf(`^(.{%d})*%X`, 2*entryBytes, number)

	var mails []ListedMail
	for _, slot := range slots {
		found, err := sqldb.Select[ListedMail](ctx, s.db, query, slot, number, pattern, limit-len(mails))
		if err != nil {
			return nil, err
		}
		if mails = append(mails, found...); len(mails) == limit {
			break
		}
	}
	return mails, nil
}
