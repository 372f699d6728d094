package importer

import (
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
)

var errForgotten = errors.New("skipped: the id or address is that of someone who was forgotten")

// errForgottenID is errForgotten for a row whose id was forgotten. It must not hold a new member who has that id.
var errForgottenID = fmt.Errorf("%w", errForgotten)

// skipForgotten sets aside the rows about forgotten people, valid or not, so that a platform that still lists
// them does not fail every night. An opt-out that also names someone else still counts for them. A candidate whose
// consent is later than the forgetting is a new member.
func skipForgotten[R any](ctx context.Context, s *session, about func(*R) scout.Subject, rows []*row[R]) error {
	if about == nil {
		return nil
	}
	subjects := make([]scout.Subject, len(rows))
	for i, r := range rows {
		subjects[i] = about(&r.values)
	}
	found, err := s.db.Forgotten.Find(ctx, subjects)
	for i, hashes := range found {
		left := hashes.Without(subjects[i])
		stands := left != subjects[i]
		// Once someone has joined again, only its consent shows a row to be stale.
		switch c, isCandidate := any(&rows[i].values).(*candidate); {
		case !stands && (!isCandidate || c.ConsentedAt.IsZero()):
		case isCandidate && hashes.ID.Bars(c.ConsentedAt):
			rows[i].fault = errForgottenID
		case isCandidate && hashes.Address.Bars(c.ConsentedAt), !isCandidate && left == scout.Subject{}:
			rows[i].fault = errForgotten
		}
	}
	return err
}
