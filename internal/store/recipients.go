package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// CandidateID returns the id that a number stands for, even if the candidate is retired.
func (s *Store) CandidateID(ctx context.Context, num scout.CandidateNum) (id string, err error) {
	err = s.db.GetContext(ctx, &id, `SELECT id FROM candidates WHERE num = ?`, num)
	return id, notFound(err, fmt.Sprintf("candidate number %d", num))
}

// SubjectOf returns a candidate with their latest address.
func (s *Store) SubjectOf(ctx context.Context, candidateID string) (scout.Subject, error) {
	who := scout.Subject{CandidateID: candidateID}
	err := s.db.GetContext(ctx, &who.Address, `SELECT address FROM candidates WHERE id = ?`, candidateID)
	return who, notFound(err, fmt.Sprintf("candidate %q", candidateID))
}

// MailboxOf returns what stands between the subject and their mail, at the address that they have now.
func (s *Store) MailboxOf(ctx context.Context, who scout.Subject) (*scout.Mailbox, error) {
	current, err := currentAddresses(ctx, s.db, []string{who.CandidateID})
	if err != nil {
		return nil, err
	}
	return s.Mailbox(ctx, cmp.Or(current[who.CandidateID], who.Address))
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
	var slots []int64
	if err := s.db.SelectContext(ctx, &slots, `SELECT id FROM slots WHERE expires_at > NOW() - INTERVAL ? DAY`, days); err != nil {
		return scout.Subject{}, err
	}
	return s.recipient(ctx, `d.slot_id IN (?) AND d.address = ?`, append(slots, 0), address)
}

var errNoSuchMail = fmt.Errorf("the mail: %w", ErrNotFound)

func (s *Store) recipient(ctx context.Context, where string, args ...any) (who scout.Subject, err error) {
	err = eachRowIn(ctx, s.db, func(rows *sqlx.Rows) error { return rows.Scan(&who.CandidateID, &who.Address) },
		`SELECT c.id, d.address FROM deliveries d STRAIGHT_JOIN candidates c ON c.num = d.candidate
		WHERE `+where+` AND `+reached+` ORDER BY d.slot_id DESC LIMIT 1`, args...)
	if err == nil && who.Address == "" {
		err = errNoSuchMail
	}
	return who, err
}

// Ancestry returns the part of the current tree of companies that lies above the given ones.
func (s *Store) Ancestry(ctx context.Context, companies []string) (scout.CompanyTree, error) {
	var links []struct {
		Company string `db:"company_id"`
		Parent  string `db:"parent_id"`
	}
	err := selectIn(ctx, s.db, &links, `WITH RECURSIVE above AS (
			SELECT company_id, parent_id FROM company_parents WHERE company_id IN (?) AND until_revision = ?
			UNION SELECT p.company_id, p.parent_id FROM above
			JOIN company_parents p ON p.company_id = above.parent_id AND p.until_revision = ?
		) SELECT company_id, parent_id FROM above`, append([]string{nobody}, companies...), stillCurrent, stillCurrent)
	tree := scout.CompanyTree{}
	for _, link := range links {
		tree[link.Company] = link.Parent
	}
	return tree, err
}
