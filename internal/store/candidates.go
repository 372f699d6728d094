package store

import (
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// candidateFields are the columns of candidate_versions, in the order of candidateValues and scanCandidate.
const candidateFields = `email, name, locale, consented_at, last_active_at, title, resume, occupations,
	industries, skills, years, locations, min_salary, company_id, blocked_companies, status`

// selectCandidates continues with a join or condition on c and v, and is read by scanCandidate.
const selectCandidates = `SELECT c.num, c.id, v.revision, v.text_revision, v.text_digest, ` + candidateFields + `
	FROM candidates c JOIN candidate_versions v ON v.num = c.num `

func candidateValues(c *scout.Candidate) []any {
	return []any{c.Email, c.Name, string(c.Locale), timeValue(c.ConsentedAt), timeValue(c.LastActiveAt), c.Title, c.Resume,
		listValue(c.Occupations), listValue(c.Industries), listValue(c.Skills), optValue(c.Years), listValue(c.Locations),
		optValue(c.MinSalary), c.CompanyID, listValue(c.BlockedCompanies), c.Status}
}

func scanCandidate(rows *sqlx.Rows) (*scout.CandidateVersion, error) {
	var c scout.CandidateVersion
	return &c, rows.Scan(&c.Num, &c.ID, &c.Revision, &c.TextRevision, &c.TextDigest,
		&c.Email, &c.Name, (*string)(&c.Locale), (*timeColumn)(&c.ConsentedAt), (*timeColumn)(&c.LastActiveAt), &c.Title, &c.Resume,
		(*listColumn)(&c.Occupations), (*listColumn)(&c.Industries), (*listColumn)(&c.Skills), optColumn(&c.Years),
		(*listColumn)(&c.Locations), optColumn(&c.MinSalary), &c.CompanyID, (*listColumn)(&c.BlockedCompanies), &c.Status)
}

// queryCandidates reads the versions that a condition on c and v selects.
func queryCandidates(ctx context.Context, db sqlx.QueryerContext, where string, args ...any) ([]*scout.CandidateVersion, error) {
	var found []*scout.CandidateVersion
	err := eachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		c, err := scanCandidate(rows)
		found = append(found, c)
		return err
	}, selectCandidates+where, args...)
	return found, err
}

// CandidatesBetween returns the candidates numbered from first up to but not including end, as of a revision.
func (s *Store) CandidatesBetween(ctx context.Context, revision int64, first, end scout.CandidateNum) ([]*scout.CandidateVersion, error) {
	return queryCandidates(ctx, s.db, `WHERE v.num >= ? AND v.num < ? AND v.revision <= ? AND v.until_revision > ? ORDER BY v.num`,
		first, end, revision, revision)
}

// CandidatesAt returns those of the numbered candidates that exist as of a revision.
func (s *Store) CandidatesAt(ctx context.Context, revision int64, nums []scout.CandidateNum) ([]*scout.CandidateVersion, error) {
	return queryCandidates(ctx, s.db, `WHERE v.num IN (?) AND v.revision <= ? AND v.until_revision > ? ORDER BY v.num`,
		nums, revision, revision)
}

// Candidate returns one candidate as of a revision.
func (s *Store) Candidate(ctx context.Context, revision int64, id string) (*scout.CandidateVersion, error) {
	found, err := queryCandidates(ctx, s.db, `WHERE c.id = ? AND v.revision <= ? AND v.until_revision > ?`, id, revision, revision)
	return only(found, err, fmt.Sprintf("candidate %q", id))
}

// CandidateEnd returns a number above that of every candidate.
func (s *Store) CandidateEnd(ctx context.Context) (end scout.CandidateNum, err error) {
	err = s.db.GetContext(ctx, &end, `SELECT COALESCE(MAX(num), 0) + 1 FROM candidates`)
	return end, err
}

func only[T any](found []*T, err error, what string) (*T, error) {
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: %w", what, ErrNotFound)
	}
	return found[0], nil
}
