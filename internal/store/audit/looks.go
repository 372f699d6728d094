package audit

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// sameLookMinutes is how long one entry stands for the same look, since a page may renew itself every few seconds.
const sameLookMinutes = 10

// RecordLook adds to the audit log that staff have looked at a candidate or, with no id, at a list of people. object
// says what they saw.
func (s *Store) RecordLook(ctx context.Context, by Staff, candidateID, object string) error {
	var recorded bool
	err := s.db.GetContext(ctx, &recorded, `SELECT EXISTS (SELECT 1 FROM audit_log FORCE INDEX (by_time)
		WHERE at > NOW(6) - INTERVAL ? MINUTE AND actor = ? AND action = ? AND candidate_id = ? AND object = ?)`,
		sameLookMinutes, sqldb.Clip(by.Actor, maxActor), Look, candidateID, sqldb.Clip(object, maxObject))
	if err != nil || recorded {
		return err
	}
	return Add(ctx, s.db, by, Look, scout.Subject{CandidateID: candidateID}, object)
}
