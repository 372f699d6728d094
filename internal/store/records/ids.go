package records

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/store/sqldb"
)

// CandidateIDs returns every candidate's id, by number.
func (s *Store) CandidateIDs(ctx context.Context) ([]string, error) {
	return s.ids(ctx, `SELECT num, id FROM candidates ORDER BY num DESC`)
}

// JobIDs returns every job's id, by number.
func (s *Store) JobIDs(ctx context.Context) ([]string, error) {
	return s.ids(ctx, `SELECT num, id FROM jobs ORDER BY num DESC`)
}

// ids reads rows that start with the highest number.
func (s *Store) ids(ctx context.Context, query string) ([]string, error) {
	var ids []string
	err := sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var (
			num int
			id  string
		)
		if err := rows.Scan(&num, &id); err != nil {
			return err
		}
		if ids == nil {
			ids = make([]string, num+1)
		}
		ids[num] = id
		return nil
	}, query)
	return ids, err
}
