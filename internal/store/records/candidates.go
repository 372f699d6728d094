package records

import (
	"context"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

var (
	candidateColumns = append(columnsOf(scout.CandidateFields), ownCandidateColumns...)
	// shortCandidateColumns leave out the resume, which is most of a candidate's bytes and no part of a mail.
	shortCandidateColumns = append(columnsOf(scout.CandidateFields, scout.TypeLongText), ownCandidateColumns...)
)

// The joins of the candidates c with their versions v.
const (
	allCandidateVersions     = `JOIN candidate_versions v ON v.num = c.num `
	currentCandidateVersions = `STRAIGHT_JOIN candidate_versions v ON v.num = c.num AND v.revision = c.revision `
)

// atRevision selects the versions v that were current at a revision, which is both of its arguments.
const atRevision = `v.revision <= ? AND v.until_revision > ?`

func candidateTargets(read columns[scout.Candidate], c *scout.CandidateVersion) []any {
	return read.targets(&c.Candidate, &c.Num, &c.ID, &c.Revision, &c.TextRevision, &c.TextDigest)
}

// eachCandidate reads some columns of the versions that a join and its conditions select.
func eachCandidate(
	ctx context.Context, db *sqldb.DB, read columns[scout.Candidate], visit func(*scout.CandidateVersion),
	join string, args ...any,
) error {
	query := sqldb.Stmt(`SELECT c.num, c.id, v.revision, v.text_revision, v.text_digest, `+read.names("v.")+`
		FROM candidates c `+join, args...)
	var c scout.CandidateVersion
	return eachVersion(ctx, db, query, &c, candidateTargets(read, &c), visit)
}

// QueryCandidates reads the versions that a condition on the candidates c and their versions v selects.
func QueryCandidates(ctx context.Context, db *sqldb.DB, where string, args ...any) ([]*scout.CandidateVersion, error) {
	var found []*scout.CandidateVersion
	add := func(c *scout.CandidateVersion) { found = append(found, c) }
	err := eachCandidate(ctx, db, candidateColumns, add, allCandidateVersions+where, args...)
	return found, err
}

// CurrentCandidates returns the current versions of the numbered candidates, without their resumes, in order of
// number. It leaves out those who are retired.
func (s *Store) CurrentCandidates(ctx context.Context, nums []scout.CandidateNum) ([]*scout.CandidateVersion, error) {
	if len(nums) == 0 {
		return nil, nil
	}
	found := make([]*scout.CandidateVersion, 0, len(nums))
	add := func(c *scout.CandidateVersion) { found = append(found, c) }
	among := sqldb.Among("c.num", nums)
	join := currentCandidateVersions + `WHERE ` + among.Text + ` ORDER BY c.num`
	err := eachCandidate(ctx, s.db, shortCandidateColumns, add, join, among.Args...)
	return found, err
}

// CandidatesBetween returns the candidates numbered from first up to but not including end, as of a revision.
func (s *Store) CandidatesBetween(
	ctx context.Context, revision int64, first, end scout.CandidateNum,
) ([]*scout.CandidateVersion, error) {
	const where = `WHERE v.num >= ? AND v.num < ? AND ` + atRevision + ` ORDER BY v.num`
	return QueryCandidates(ctx, s.db, where, first, end, revision, revision)
}

// CandidatesAt returns those of the numbered candidates that exist as of a revision.
func (s *Store) CandidatesAt(
	ctx context.Context, revision int64, nums []scout.CandidateNum,
) ([]*scout.CandidateVersion, error) {
	return QueryCandidates(ctx, s.db, `WHERE v.num IN (?) AND `+atRevision+` ORDER BY v.num`, nums, revision, revision)
}

// Candidate returns one candidate as of a revision.
func (s *Store) Candidate(ctx context.Context, revision int64, id string) (*scout.CandidateVersion, error) {
	found, err := QueryCandidates(ctx, s.db, `WHERE c.id = ? AND `+atRevision, id, revision, revision)
	return sqldb.Only(found, err, fmt.Sprintf("candidate %q", id))
}

// CandidateEnd returns a number above that of every candidate.
func (s *Store) CandidateEnd(ctx context.Context) (scout.CandidateNum, error) {
	last, err := LastNum(ctx, s.db, CandidateTable.IDs)
	return last + 1, err
}

// CurrentAddresses returns, by id, the latest address of each of the candidates that is known.
func CurrentAddresses(ctx context.Context, db *sqldb.DB, ids []string) (map[string]string, error) {
	type row struct {
		ID      string `db:"id"`
		Address string `db:"address"`
	}
	rows, err := sqldb.Select[row](ctx, db, `SELECT id, address FROM candidates WHERE id IN (?)`, ids)
	addresses := make(map[string]string, len(rows))
	for _, r := range rows {
		addresses[r.ID] = r.Address
	}
	return addresses, err
}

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
