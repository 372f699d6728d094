package importer

import (
	"context"
	"errors"

	"scoutmail/internal/scout"
)

var errForgotten = errors.New("skipped: the id or address is that of someone who was forgotten")

// skipForgotten sets aside the rows about forgotten people, valid or not, so that a platform that still lists
// them does not fail every night. An opt-out that also names someone else still counts for them.
func skipForgotten[R any](ctx context.Context, s *session, about func(*R) scout.Subject, rows []*row[R]) error {
	if about == nil {
		return nil
	}
	subjects := make([]scout.Subject, len(rows))
	for i, r := range rows {
		subjects[i] = about(&r.values)
	}
	left, err := s.db.Forgotten.Without(ctx, subjects)
	for i, who := range left {
		if isRecord := len(rows[i].ids) > 0; who != subjects[i] && (isRecord || who == scout.Subject{}) {
			rows[i].fault = errForgotten
		}
	}
	return err
}
