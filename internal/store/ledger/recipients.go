package ledger

import (
	"context"
	"fmt"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// MailedRevision returns the revision at which the ledger's first mail with just these jobs went to a candidate at
// an address. If the ledger has no such mail it returns 0, at which no job existed.
func (s *Store) MailedRevision(
	ctx context.Context, candidate scout.CandidateNum, address string, jobs []scout.JobNum,
) (int64, error) {
	var mails []struct {
		Revision int64            `db:"revision"`
		Jobs     sqldb.JobsColumn `db:"jobs"`
	}
	// In other states the row's revision may be that of a later claim, whose mail never left.
	if err := sqldb.SelectIn(ctx, s.db, &mails, `SELECT d.revision, d.jobs
		FROM slots s STRAIGHT_JOIN deliveries d ON d.slot_id = s.id AND d.candidate = ?
		WHERE d.address = ? AND d.state IN ('claimed', 'sent', 'unknown') ORDER BY d.revision`,
		candidate, address); err != nil {
		return 0, err
	}
	for _, mail := range mails {
		missing := func(job scout.JobNum) bool { return !scout.HasJob(mail.Jobs, job) }
		if len(mail.Jobs) == len(jobs) && !slices.ContainsFunc(jobs, missing) {
			return mail.Revision, nil
		}
	}
	return 0, nil
}

// RecipientOf returns whom the mail with a Message-ID went to.
func (s *Store) RecipientOf(ctx context.Context, messageID string) (scout.Subject, error) {
	slot, candidate, err := s.parseMessageID(ctx, messageID)
	if err != nil {
		return scout.Subject{}, err
	}
	return s.recipient(ctx, `d.slot_id = ? AND d.candidate = ?`, slot.ID, candidate)
}

// RecentRecipient returns whom a mail to the address was for, if one went out in the last days.
func (s *Store) RecentRecipient(ctx context.Context, address string, days int) (scout.Subject, error) {
	slots, err := sqldb.Select[int64](ctx, s.db, `SELECT id FROM slots WHERE expires_at > NOW() - INTERVAL ? DAY`, days)
	if err != nil {
		return scout.Subject{}, err
	}
	return s.recipient(ctx, `d.slot_id IN (?) AND d.address = ?`, append(slots, 0), address)
}

var errNoSuchMail = fmt.Errorf("the mail: %w", sqldb.ErrNotFound)

func (s *Store) recipient(ctx context.Context, where string, args ...any) (scout.Subject, error) {
	type row struct {
		ID      string `db:"id"`
		Address string `db:"address"`
	}
	found, err := sqldb.Select[row](ctx, s.db,
		`SELECT c.id, d.address`+fromDeliveries+`WHERE `+where+` AND `+reached+` ORDER BY d.slot_id DESC LIMIT 1`,
		args...)
	switch {
	case err != nil:
		return scout.Subject{}, err
	case len(found) == 0:
		return scout.Subject{}, errNoSuchMail
	}
	return scout.Subject{CandidateID: found[0].ID, Address: found[0].Address}, nil
}
