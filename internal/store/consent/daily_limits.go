package consent

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// SetOneADay limits the subject to one mail a day, or lifts every such limit that covers them.
func (s *Store) SetOneADay(ctx context.Context, who scout.Subject, limited bool) error {
	return forgotten.ReviseAbout(ctx, s.db, &who, func(tx *sqldb.DB, next int64) (bool, error) {
		if limited {
			// A limit that is in force already keeps its revision.
			return sqldb.Changes(ctx, tx, `INSERT INTO daily_limits (candidate_id, address, revision, until_revision)
				VALUES (?, ?, ?, ?) AS new ON DUPLICATE KEY UPDATE
				revision = IF(daily_limits.until_revision = new.until_revision, daily_limits.revision, new.revision),
				until_revision = new.until_revision`,
				who.CandidateID, who.Address, next, sqldb.StillCurrent)
		}
		covered, err := CoverageOf(ctx, tx, who)
		if err != nil {
			return false, err
		}
		return sqldb.Changes(ctx, tx, `UPDATE daily_limits SET until_revision = ?
			WHERE `+covering+` AND until_revision = ?`, next, covered.IDs, covered.Addresses, sqldb.StillCurrent)
	})
}
