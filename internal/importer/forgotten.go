package importer

import (
	"context"
	"errors"

	"scoutmail/internal/scout"
)

var errForgotten = errors.New("skipped: the id or address is that of someone who was forgotten")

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
		if left == subjects[i] {
			continue
		}
		skip := left == scout.Subject{}
		if c, isCandidate := any(&rows[i].values).(*candidate); isCandidate {
			skip = hashes.ID.Bars(c.ConsentedAt) || hashes.Address.Bars(c.ConsentedAt)
		}
		if skip {
			rows[i].fault = errForgotten
		}
	}
	return err
}
