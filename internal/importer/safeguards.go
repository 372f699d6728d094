package importer

import (
	"context"
	"errors"

	"scoutmail/internal/scout"
)

var errStopped = errors.New("its closing or lower quota applies all the same")

// stopJobs applies the part of each row that can be read and means less mail.
func stopJobs(ctx context.Context, s *session, rows []*row[job]) error {
	var (
		stopping []*row[job]
		patches  []scout.Patch[job]
	)
	for _, r := range rows {
		if asked := &r.values; len(r.ids) == 1 && (asked.Closed || !asked.ClosesAt.IsZero() || asked.DailyQuota.Valid) {
			stopping = append(stopping, r)
			patches = append(patches, scout.Patch[job]{ID: r.ids[0], LiveOnly: true, Apply: func(j *job) error {
				j.KeepRefusals(asked)
				return nil
			}})
		}
	}
	outcomes, err := s.db.Records.PatchJobs(ctx, s.mode, patches)
	for i, outcome := range outcomes {
		if outcome.Change == scout.Updated {
			stopping[i].addFault(errStopped)
		}
	}
	return err
}
