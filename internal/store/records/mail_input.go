package records

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Sharers returns everyone at an address that several candidates have, retired ones too. Unless among is nil,
// it looks only at the addresses of those candidates. It leaves out placeholders.
func (s *Store) Sharers(ctx context.Context, among []scout.CandidateNum) ([]scout.CandidateNum, error) {
	where, args := `address <> ''`, []any{}
	if among != nil {
		where, args = where+` AND address IN (SELECT address FROM candidates WHERE num IN (?))`, append(args, among)
	}
	return sqldb.Select[scout.CandidateNum](ctx, s.db, `SELECT c.num
		FROM (SELECT address FROM candidates WHERE `+where+` GROUP BY address HAVING COUNT(*) BETWEEN 2 AND ?) shared
		STRAIGHT_JOIN candidates c ON c.address = shared.address`, append(args, scout.MaxSharers)...)
}

// CountAtPlaceholders counts the candidates whose address is a placeholder.
func (s *Store) CountAtPlaceholders(ctx context.Context) (count int, err error) {
	err = sqlx.GetContext(ctx, s.db, &count, `SELECT COALESCE(SUM(sharers), 0) FROM (SELECT COUNT(*) AS sharers
		FROM candidates WHERE address <> '' GROUP BY address HAVING sharers > ?) placeholders`, scout.MaxSharers)
	return count, err
}

// EmployersOf returns the company of each of some jobs, as their latest versions have it.
func EmployersOf(ctx context.Context, db *sqldb.DB, jobs []scout.JobNum) (map[scout.JobNum]string, error) {
	type row struct {
		Job     scout.JobNum `db:"num"`
		Company string       `db:"company_id"`
	}
	employers := make(map[scout.JobNum]string, len(jobs))
	for page := range slices.Chunk(jobs, sqldb.BatchRows) {
		err := sqldb.Each(ctx, db, func(r row) { employers[r.Job] = r.Company },
			`SELECT j.num, v.company_id FROM jobs j `+latestJobVersions+`WHERE j.num IN (?)`, page)
		if err != nil {
			return nil, err
		}
	}
	return employers, nil
}

// JobRevisions returns the revision of the current version of each of some jobs. It leaves out those that are retired.
func (s *Store) JobRevisions(ctx context.Context, jobs []scout.JobNum) (map[scout.JobNum]int64, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	type row struct {
		Job      scout.JobNum `db:"num"`
		Revision int64        `db:"revision"`
	}
	revisions := make(map[scout.JobNum]int64, len(jobs))
	err := sqldb.Each(ctx, s.db, func(r row) { revisions[r.Job] = r.Revision },
		`SELECT num, revision FROM jobs WHERE num IN (?) AND revision IS NOT NULL`, jobs)
	return revisions, err
}

// NewestJob returns the highest job number of a revision, or 0. Numbers only grow, so lower ones are at least as old.
func (s *Store) NewestJob(ctx context.Context, revision int64) (num scout.JobNum, err error) {
	err = s.db.GetContext(ctx, &num,
		`SELECT COALESCE((SELECT num FROM job_versions WHERE revision <= ? ORDER BY num DESC LIMIT 1), 0)`, revision)
	return num, err
}
