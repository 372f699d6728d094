package records

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Sharers returns everyone at an address that several candidates have, retired ones too. Unless among is nil,
// it looks only at the addresses of those candidates.
func (s *Store) Sharers(ctx context.Context, among []scout.CandidateNum) ([]scout.CandidateNum, error) {
	where, args := `address <> ''`, []any{}
	if among != nil {
		where, args = where+` AND address IN (SELECT address FROM candidates WHERE num IN (?))`, append(args, among)
	}
	return sqldb.Select[scout.CandidateNum](ctx, s.db, `SELECT c.num
		FROM (SELECT address FROM candidates WHERE `+where+` GROUP BY address HAVING COUNT(*) > 1) shared
		STRAIGHT_JOIN candidates c ON c.address = shared.address`, args...)
}

// JobsOfEmployers returns, by company, every job that some companies have ever had.
func (s *Store) JobsOfEmployers(ctx context.Context, employers []string) (map[string][]scout.JobNum, error) {
	type row struct {
		Company string       `db:"company_id"`
		Job     scout.JobNum `db:"num"`
	}
	if len(employers) == 0 {
		return nil, nil
	}
	rows, err := sqldb.Select[row](ctx, s.db,
		`SELECT DISTINCT company_id, num FROM job_versions FORCE INDEX (by_company) WHERE company_id IN (?)`, employers)
	jobs := map[string][]scout.JobNum{}
	for _, r := range rows {
		jobs[r.Company] = append(jobs[r.Company], r.Job)
	}
	return jobs, err
}

// NewestJob returns the highest job number of a revision, or 0. Numbers only grow, so lower ones are at least as old.
func (s *Store) NewestJob(ctx context.Context, revision int64) (num scout.JobNum, err error) {
	err = s.db.GetContext(ctx, &num,
		`SELECT COALESCE((SELECT num FROM job_versions WHERE revision <= ? ORDER BY num DESC LIMIT 1), 0)`, revision)
	return num, err
}
