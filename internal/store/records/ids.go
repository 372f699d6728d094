package records

import (
	"context"

	"scoutmail/internal/store/sqldb"
)

// idRow is a row of a table of ids.
type idRow struct {
	Num uint32 `db:"num"`
	ID  string `db:"id"`
	// Live reports that the id has a current version.
	Live bool `db:"live"`
}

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
	err := sqldb.Each(ctx, s.db, func(row idRow) {
		if ids == nil {
			ids = make([]string, row.Num+1)
		}
		ids[row.Num] = row.ID
	}, query)
	return ids, err
}
