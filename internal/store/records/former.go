package records

import (
	"context"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// LastCandidate returns a candidate's last version, even if they are retired.
func (s *Store) LastCandidate(ctx context.Context, id string) (*scout.CandidateVersion, error) {
	found, err := QueryCandidates(ctx, s.db, `WHERE c.id = ? ORDER BY v.revision DESC LIMIT 1`, id)
	return sqldb.Only(found, err, fmt.Sprintf("candidate %q", id))
}

// LastJob returns a job's last version, even if it is retired.
func (s *Store) LastJob(ctx context.Context, id string) (*scout.JobVersion, error) {
	found, err := QueryJobs(ctx, s.db, `WHERE v.num = (SELECT n.num FROM jobs n WHERE n.id = ?)
		ORDER BY v.revision DESC LIMIT 1`, id)
	return sqldb.Only(found, err, fmt.Sprintf("job %q", id))
}

// EverAt returns up to limit candidates who have an address in any stored version.
func (s *Store) EverAt(ctx context.Context, address string, limit int) ([]scout.CandidateNum, error) {
	const query = `SELECT DISTINCT num FROM candidate_versions WHERE LOWER(email) = ? ORDER BY num LIMIT ?`
	return sqldb.Select[scout.CandidateNum](ctx, s.db, query, address, limit)
}
