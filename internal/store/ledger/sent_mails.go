package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

var errNoSuchMail = fmt.Errorf("the mail: %w", sqldb.ErrNotFound)

// SentMail is a mail that has gone out, or may have, as a report finds it.
type SentMail struct {
	scout.Subject
	SlotID    int64               `db:"slot_id"`
	Date      sqldb.DateColumn    `db:"date"`
	Candidate scout.CandidateNum  `db:"candidate"`
	State     scout.DeliveryState `db:"state"`
	Jobs      sqldb.JobsColumn    `db:"jobs"`
	// HasRelayID reports that the relay gave it an id of its own.
	HasRelayID bool `db:"has_relay_id"`
}

// domain is empty for someone who was forgotten.
func (m SentMail) domain() string {
	if !strings.Contains(m.Address, "@") {
		return ""
	}
	return scout.Domain(m.Address)
}

// sentMails takes a condition on the slot s and the mail d, and may go on with an order.
func (s *Store) sentMails(ctx context.Context, where string, args ...any) ([]SentMail, error) {
	return sqldb.Select[SentMail](ctx, s.db, `SELECT c.id AS candidate_id, d.address, d.slot_id, s.date, d.candidate,
			d.state, d.jobs,
			EXISTS (SELECT 1 FROM relay_ids i WHERE i.slot_id = d.slot_id AND i.candidate = d.candidate) AS has_relay_id
		FROM slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id STRAIGHT_JOIN candidates c ON c.num = d.candidate
		WHERE `+reached+` AND `+where, args...)
}

func firstMail(mails []SentMail, err error) (SentMail, error) {
	if err != nil || len(mails) == 0 {
		return SentMail{}, cmp.Or(err, errNoSuchMail)
	}
	return mails[0], nil
}

// MailByID returns the mail that has one of some ids, which may be ours or the relay's.
func (s *Store) MailByID(ctx context.Context, mailIDs, relayIDs []string) (SentMail, error) {
	const byKey = `s.id = ? AND d.candidate = ?`
	for _, id := range mailIDs {
		slot, candidate, err := s.parseMessageID(ctx, id+"@")
		if err == nil {
			return firstMail(s.sentMails(ctx, byKey, slot.ID, candidate))
		}
		if !errors.Is(err, errNoSuchMail) {
			return SentMail{}, err
		}
	}
	if len(relayIDs) == 0 {
		return SentMail{}, errNoSuchMail
	}
	keys, err := sqldb.Select[SentMail](ctx, s.db,
		`SELECT slot_id, candidate FROM relay_ids WHERE id IN (?) LIMIT 2`, relayIDs)
	// An id that the relay has used twice tells nothing.
	if err != nil || len(keys) != 1 {
		return SentMail{}, cmp.Or(err, errNoSuchMail)
	}
	return firstMail(s.sentMails(ctx, byKey, keys[0].SlotID, keys[0].Candidate))
}

// MailWithJobs returns the latest mail that took just these jobs to a candidate at an address.
func (s *Store) MailWithJobs(
	ctx context.Context, candidate scout.CandidateNum, address string, jobs []scout.JobNum,
) (SentMail, error) {
	mails, err := s.sentMails(ctx, `d.candidate = ? AND d.address = ? ORDER BY s.id DESC`, candidate, address)
	return firstMail(slices.DeleteFunc(mails, func(m SentMail) bool { return !hasJustJobs(m.Jobs, jobs) }), err)
}

// RecentMail returns the last mail to an address whose report may still come. It prefers one from before a time.
func (s *Store) RecentMail(ctx context.Context, address string, before time.Time) (SentMail, error) {
	return firstMail(s.sentMails(ctx, `s.expires_at > NOW() - INTERVAL ? DAY AND d.address = ?
		ORDER BY s.opened_at <= ? DESC, s.id DESC LIMIT 1`, policy.ReportDays, address, sqldb.TimeValue(before)))
}

// RelayID is the id that a relay gave a candidate's mail in place of ours.
type RelayID struct {
	Candidate scout.CandidateNum
	ID        string
}

// AddRelayIDs stores the ids of some of a slot's mails.
func (s *Store) AddRelayIDs(ctx context.Context, slot *scout.Slot, ids []RelayID) error {
	// A mail that was in flight may end after its candidate's erasure.
	ids, err := forgotten.Drop(ctx, s.db, ids, func(id RelayID) scout.CandidateNum { return id.Candidate })
	if err != nil {
		return err
	}
	add := sqldb.NewBulk(ctx, s.db, `INSERT INTO relay_ids (slot_id, candidate, id)`,
		`ON DUPLICATE KEY UPDATE slot_id = slot_id`)
	for _, id := range ids {
		add.Add(slot.ID, id.Candidate, id.ID)
	}
	return add.Flush()
}
