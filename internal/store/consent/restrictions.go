package consent

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// EachOptOut calls add with every opt-out in force at a revision.
func (s *Store) EachOptOut(ctx context.Context, revision int64, add func(scout.OptOut)) error {
	return sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var o scout.OptOut
		if err := rows.Scan(&o.CandidateID, &o.Address, &o.Reason, &o.At); err != nil {
			return err
		}
		add(o)
		return nil
	}, `SELECT candidate_id, address, reason, at FROM optouts WHERE revision <= ? AND until_revision > ?`, revision, revision)
}

// EachExclusion calls add with every exclusion and block in force at a revision.
func (s *Store) EachExclusion(ctx context.Context, revision int64, add func(scout.Exclusion)) error {
	return sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var e scout.Exclusion
		if err := rows.Scan(&e.CandidateID, &e.Address, &e.JobID, &e.CompanyID, &e.Reason); err != nil {
			return err
		}
		add(e)
		return nil
	}, `SELECT candidate_id, address, job_id, company_id, reason FROM exclusions WHERE revision <= ? AND until_revision > ?`, revision, revision)
}
