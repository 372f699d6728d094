package importer

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
)

// A rejected row may have been meant to stop mail, which must not go on while the row is being fixed.

// holdCandidates holds those whose rows may have carried a block.
func holdCandidates(ctx context.Context, s *session, rows []*row[candidate]) error {
	var ids, addresses []string
	for _, r := range rows {
		if ids = append(ids, r.ids...); len(r.ids) == 0 || r.doubtful {
			addresses = append(addresses, addressesIn(r.Row)...)
		}
	}
	return s.hold(ctx, ids, addresses)
}

// holdOptedOut holds those whose opt-outs were rejected.
func holdOptedOut(ctx context.Context, s *session, rows []*row[scout.OptOut]) error {
	var ids, addresses []string
	for _, r := range rows {
		if r.fault != nil {
			ids, addresses = append(ids, r.values.CandidateID), append(addresses, addressesIn(r.Row)...)
		}
	}
	return s.hold(ctx, ids, addresses)
}

// holdExcluded holds those whose exclusions were rejected, unless the row names nothing to exclude.
func holdExcluded(ctx context.Context, s *session, rows []*row[scout.Exclusion]) error {
	var ids []string
	for _, r := range rows {
		if r.fault != nil && !errors.Is(r.fault, errNoValue) {
			ids = append(ids, r.values.CandidateID)
		}
	}
	return s.hold(ctx, ids, nil)
}

func (s *session) hold(ctx context.Context, ids, addresses []string) error {
	ids, err := s.db.HoldCandidates(ctx, s.mode, ids, addresses)
	for _, id := range ids {
		s.held[id] = true
	}
	s.summary.Held = len(s.held)
	return err
}

var address = regexp.MustCompile(`[\w.+-]{1,64}@[\w.-]{1,189}`)

// maxAddresses bounds the search of one row.
const maxAddresses = 10

func addressesIn(row table.Row) []string {
	text := []string{string(row.Raw)}
	for _, cell := range row.Cells {
		text = append(text, cell.Text)
	}
	found := address.FindAllString(strings.Join(text, " "), maxAddresses)
	for i := range found {
		found[i] = scout.Address(found[i])
	}
	return found
}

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
				restrict(j, asked)
				return nil
			}})
		}
	}
	outcomes, err := s.db.PatchJobs(ctx, s.mode, patches)
	for i, outcome := range outcomes {
		if outcome.Change == scout.Updated {
			stopping[i].addFault(errStopped)
		}
	}
	return err
}

func restrict(j, asked *job) {
	j.Closed = j.Closed || asked.Closed
	if !asked.ClosesAt.IsZero() && (j.ClosesAt.IsZero() || asked.ClosesAt.Before(j.ClosesAt)) {
		j.ClosesAt = asked.ClosesAt
	}
	if asked.DailyQuota.Valid && (!j.DailyQuota.Valid || asked.DailyQuota.V < j.DailyQuota.V) {
		j.DailyQuota = asked.DailyQuota
	}
}
