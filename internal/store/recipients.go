package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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

// Employer is a company as its latest job names it.
type Employer struct {
	ID, Name string
	// JobTitle tells a company that has no name from another.
	JobTitle string
}

// EmployersOf returns the employers of jobs, retired ones too, once each and in the jobs' order.
func (s *Store) EmployersOf(ctx context.Context, jobs []scout.JobNum) (employers []Employer, err error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	err = eachRowIn(ctx, s.db, func(rows *sqlx.Rows) error {
		var e Employer
		err := rows.Scan(&e.ID, &e.Name, &e.JobTitle)
		if !slices.ContainsFunc(employers, func(seen Employer) bool { return seen.ID == e.ID }) {
			employers = append(employers, e)
		}
		return err
	}, `SELECT company_id, company_name, title FROM job_versions v WHERE num IN (?)
		AND revision = (SELECT MAX(m.revision) FROM job_versions m WHERE m.num = v.num) ORDER BY FIELD(num, ?)`, jobs, jobs)
	return employers, err
}

// KnowsCompany reports whether any job or company group names the company.
func (s *Store) KnowsCompany(ctx context.Context, id string) (known bool, err error) {
	err = s.db.GetContext(ctx, &known, `SELECT EXISTS (SELECT 1 FROM job_versions WHERE company_id = ?)
		OR EXISTS (SELECT 1 FROM company_parents WHERE ? IN (company_id, parent_id))`, id, id)
	return known, err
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
