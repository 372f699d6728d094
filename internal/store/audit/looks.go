package audit

import (
	"context"

	"scoutmail/internal/scout"
)

// RecordLook adds to the audit log that staff have looked at a candidate. object says what they saw.
func (s *Store) RecordLook(ctx context.Context, by Staff, candidateID, object string) error {
	return Add(ctx, s.db, by, "look", scout.Subject{CandidateID: candidateID}, object)
}
