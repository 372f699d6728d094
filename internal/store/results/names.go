package results

import (
	"context"

	"scoutmail/internal/store/sqldb"
)

// nameQueries take a list of keys. Of a key's rows the last counts: a job's latest title, and a company's
// imported name, or else the one that its newest job gives.
var nameQueries = map[Dimension]string{
	ByJob: `SELECT j.id, v.title AS name FROM jobs j JOIN job_versions v ON v.num = j.num
		WHERE j.id IN (?) ORDER BY v.revision`,
	ByCompany: `SELECT v.company_id AS id, COALESCE(NULLIF(e.name, ''), v.company_name) AS name
		FROM (SELECT MAX(num) AS num, company_id FROM job_versions WHERE company_id IN (?) GROUP BY company_id) newest
		JOIN job_versions v USING (num, company_id) LEFT JOIN employer_limits e USING (company_id) ORDER BY v.revision`,
}

// Names returns, by key, the titles of a few rows' jobs or the names of their companies. Other dimensions have none.
func (s *Store) Names(ctx context.Context, by Dimension, rows []Row) (map[string]string, error) {
	if nameQueries[by] == "" {
		return nil, nil
	}
	keys := []string{sqldb.NoMatch}
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	type named struct {
		ID   string `db:"id"`
		Name string `db:"name"`
	}
	names := map[string]string{}
	err := sqldb.Each(ctx, s.db, func(n named) { names[n.ID] = n.Name }, nameQueries[by], keys)
	return names, err
}
