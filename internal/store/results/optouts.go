package results

import (
	"context"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// cameWithItsMail holds for a bounce o that a report has also marked in the ledger, where it counts for the right mail.
const cameWithItsMail = `o.reason = 'bounce' AND EXISTS (SELECT 1 FROM slots s
	STRAIGHT_JOIN deliveries d FORCE INDEX (by_address) ON d.slot_id = s.id AND d.address = o.address
	WHERE d.state = 'bounced' AND d.changed_at BETWEEN o.at - INTERVAL 1 HOUR AND o.at + INTERVAL 1 HOUR)`

// copyOptOuts turns new opt-outs into outcomes, but for those that are older than all mail. They are written under
// the revision's lock, so they commit in order.
func (s *Store) copyOptOuts(ctx context.Context, at *cursors) (more bool, err error) {
	var last int64
	if err := s.db.GetContext(ctx, &last, `SELECT COALESCE(MAX(seq), 0) FROM optouts`); err != nil {
		return false, err
	}
	if last <= at.OptOutSeq {
		return false, nil
	}
	zone, err := s.zone(ctx)
	if err != nil {
		return false, err
	}
	insert := sqldb.NewBulk(ctx, s.db, `INSERT INTO outcomes (candidate, job, kind, at, day)`,
		`ON DUPLICATE KEY UPDATE job = job`)
	for _, who := range []string{`c.id = o.candidate_id`, `c.address = o.address AND o.candidate_id = ''`} {
		found, err := sqldb.Select[outcomeKey](ctx, s.db, `SELECT c.num AS candidate, o.reason AS kind, o.at
			FROM optouts o STRAIGHT_JOIN candidates c ON `+who+`
			WHERE o.seq > ? AND o.seq <= ? AND o.reason IN ('unsubscribe', 'bounce', 'complaint')
				AND c.num NOT IN (SELECT candidate FROM erasures) AND o.at < '9999-01-01'
				AND o.at >= (SELECT MIN(day) - INTERVAL 1 DAY FROM (
					SELECT LEAST(date, DATE(opened_at)) AS day FROM slots
					UNION ALL SELECT day FROM shadow_slots) mailed)
				AND NOT (`+cameWithItsMail+`)`, at.OptOutSeq, last)
		if err != nil {
			return false, err
		}
		for _, o := range found {
			insert.Add(o.Candidate, 0, string(o.Kind), o.At, scout.DateOf(o.At, zone).String())
		}
	}
	at.OptOutSeq = last
	return false, insert.Flush()
}

// zone returns the one in which mail is dated: the latest run's.
func (s *Store) zone(ctx context.Context) (*time.Location, error) {
	latest, err := runs.New(s.db).RecentRuns(ctx, 1)
	if err != nil || len(latest) == 0 {
		return time.UTC, err
	}
	return time.LoadLocation(latest[0].Settings.Zone)
}
