package records

import (
	"context"
	"fmt"
	"strings"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// CandidateFields are the columns of candidate_versions, in the order of candidateValues and scanCandidate.
const CandidateFields = `email, name, locale, consented_at, last_active_at, title, resume, occupations,
	industries, skills, years, locations, min_salary, company_id, blocked_companies, status`

// selectCandidates continues with a join or condition on c and v, and is read by scanCandidate.
const selectCandidates = `SELECT c.num, c.id, v.revision, v.text_revision, v.text_digest, ` + CandidateFields + `
	FROM candidates c JOIN candidate_versions v ON v.num = c.num `

func candidateValues(c *scout.Candidate) []any {
	return []any{c.Email, c.Name, string(c.Locale), sqldb.TimeValue(c.ConsentedAt), sqldb.TimeValue(c.LastActiveAt), c.Title, c.Resume,
		sqldb.ListValue(c.Occupations), sqldb.ListValue(c.Industries), sqldb.ListValue(c.Skills), sqldb.OptValue(c.Years), sqldb.ListValue(c.Locations),
		sqldb.OptValue(c.MinSalary), c.CompanyID, sqldb.ListValue(c.BlockedCompanies), c.Status}
}

func ScanCandidate(rows *sqlx.Rows) (*scout.CandidateVersion, error) {
	var c scout.CandidateVersion
	return &c, rows.Scan(&c.Num, &c.ID, &c.Revision, &c.TextRevision, &c.TextDigest,
		&c.Email, &c.Name, (*string)(&c.Locale), (*sqldb.TimeColumn)(&c.ConsentedAt), (*sqldb.TimeColumn)(&c.LastActiveAt), &c.Title, &c.Resume,
		(*sqldb.ListColumn)(&c.Occupations), (*sqldb.ListColumn)(&c.Industries), (*sqldb.ListColumn)(&c.Skills), sqldb.OptColumn(&c.Years),
		(*sqldb.ListColumn)(&c.Locations), sqldb.OptColumn(&c.MinSalary), &c.CompanyID, (*sqldb.ListColumn)(&c.BlockedCompanies), &c.Status)
}

// QueryCandidates reads the versions that a condition on c and v selects.
func QueryCandidates(ctx context.Context, db *sqldb.DB, where string, args ...any) ([]*scout.CandidateVersion, error) {
	var found []*scout.CandidateVersion
	err := sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		c, err := ScanCandidate(rows)
		found = append(found, c)
		return err
	}, selectCandidates+where, args...)
	return found, err
}

// CandidatesBetween returns the candidates numbered from first up to but not including end, as of a revision.
func (s *Store) CandidatesBetween(ctx context.Context, revision int64, first, end scout.CandidateNum) ([]*scout.CandidateVersion, error) {
	return QueryCandidates(ctx, s.db, `WHERE v.num >= ? AND v.num < ? AND v.revision <= ? AND v.until_revision > ? ORDER BY v.num`,
		first, end, revision, revision)
}

// CandidatesAt returns those of the numbered candidates that exist as of a revision.
func (s *Store) CandidatesAt(ctx context.Context, revision int64, nums []scout.CandidateNum) ([]*scout.CandidateVersion, error) {
	return QueryCandidates(ctx, s.db, `WHERE v.num IN (?) AND v.revision <= ? AND v.until_revision > ? ORDER BY v.num`,
		nums, revision, revision)
}

// Candidate returns one candidate as of a revision.
func (s *Store) Candidate(ctx context.Context, revision int64, id string) (*scout.CandidateVersion, error) {
	found, err := QueryCandidates(ctx, s.db, `WHERE c.id = ? AND v.revision <= ? AND v.until_revision > ?`, id, revision, revision)
	return sqldb.Only(found, err, fmt.Sprintf("candidate %q", id))
}

// CandidateEnd returns a number above that of every candidate.
func (s *Store) CandidateEnd(ctx context.Context) (end scout.CandidateNum, err error) {
	err = s.db.GetContext(ctx, &end, `SELECT COALESCE(MAX(num), 0) + 1 FROM candidates`)
	return end, err
}

func CurrentAddresses(ctx context.Context, db *sqldb.DB, ids []string) (map[string]string, error) {
	addresses := map[string]string{}
	err := sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var id, address string
		err := rows.Scan(&id, &address)
		addresses[id] = address
		return err
	}, `SELECT id, address FROM candidates WHERE id IN (?)`, ids)
	return addresses, err
}

// MemberFields leave out the resume, which is most of a candidate's bytes and no part of a mail.
var MemberFields = strings.Replace(CandidateFields, "resume", "''", 1)

// CandidateID returns the id that a number stands for, even if the candidate is retired.
func (s *Store) CandidateID(ctx context.Context, num scout.CandidateNum) (id string, err error) {
	err = s.db.GetContext(ctx, &id, `SELECT id FROM candidates WHERE num = ?`, num)
	return id, sqldb.NotFound(err, fmt.Sprintf("candidate number %d", num))
}

// SubjectOf returns a candidate with their latest address.
func (s *Store) SubjectOf(ctx context.Context, candidateID string) (scout.Subject, error) {
	who := scout.Subject{CandidateID: candidateID}
	err := s.db.GetContext(ctx, &who.Address, `SELECT address FROM candidates WHERE id = ?`, candidateID)
	return who, sqldb.NotFound(err, fmt.Sprintf("candidate %q", candidateID))
}
