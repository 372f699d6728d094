package consent

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Coverage is everyone whom a subject covers. Neither list is ever empty, so both can be used in an IN (?).
type Coverage struct {
	IDs, Addresses []string
}

// covering selects the rows about some ids or addresses. Its arguments are the two lists of a Coverage.
const covering = `(candidate_id IN (?) OR address IN (?))`

// CoverageOf returns the subject's given and current addresses, and every candidate who has one of them.
func CoverageOf(ctx context.Context, db *sqldb.DB, who scout.Subject) (Coverage, error) {
	current, err := records.CurrentAddresses(ctx, db, []string{who.CandidateID})
	if err != nil {
		return Coverage{}, err
	}
	addresses := nonEmpty([]string{who.Address, current[who.CandidateID]})
	ids, err := sqldb.Select[string](ctx, db, `SELECT id FROM candidates WHERE address IN (?)`, addresses)
	return Coverage{IDs: nonEmpty(append(ids, who.CandidateID)), Addresses: addresses}, err
}
