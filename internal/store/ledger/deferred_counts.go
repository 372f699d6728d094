package ledger

import (
	"context"
	"encoding/json"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Counting a mail of three jobs changes twelve rows, which costs more than the rest of its claim. So a claim counts at
// once only what a quota needs. It defers the rest in one row, and many such rows are added up together later.

// MaxDeferral is how long counts stay deferred while mail goes out. Pages that show them lag by as much.
const MaxDeferral = 30 * time.Second

// JobCount is a number of mails that carry a job, and the company that they count for.
type JobCount struct {
	Job     scout.JobNum `json:"job"`
	Company string       `json:"company"`
	Mails   int          `json:"mails"`
}

// Deferred describes the oldest deferred counts. A quota that is newer than they are may need them.
type Deferred struct {
	// Since is zero if nothing is deferred.
	Since          sqldb.TimeColumn `db:"at"`
	Revision       int64            `db:"revision"`
	RolloutVersion int64            `db:"rollout_version"`
}

// DeferCounts stores the counts of jobs that have no quota, and whose companies have none, as of some counters.
// The caller holds the ledger's lock.
func (s *Store) DeferCounts(ctx context.Context, date scout.Date, asOf Counters, counts []JobCount) error {
	if len(counts) == 0 {
		return nil
	}
	packed, err := json.Marshal(counts)
	if err != nil {
		return err
	}
	_, err = s.db.ExecContext(ctx,
		`INSERT INTO deferred_counts (day, revision, rollout_version, at, counts) VALUES (?, ?, ?, ?, ?)`,
		date.String(), asOf.Revision, asOf.RolloutVersion, asOf.Now, string(packed))
	return err
}

// AddDeferredCounts brings the counts of all jobs and companies up to date, if any has waited for so long.
func (s *Store) AddDeferredCounts(ctx context.Context, age time.Duration) error {
	var some bool
	err := s.db.GetContext(ctx, &some, `SELECT EXISTS (SELECT 1 FROM deferred_counts
		WHERE ? OR at < NOW(6) - INTERVAL ? MICROSECOND)`, age == 0, age.Microseconds())
	if err != nil || !some {
		return err
	}
	return s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		type row struct {
			Day    sqldb.DateColumn `db:"day"`
			Counts []byte           `db:"counts"`
		}
		rows, err := sqldb.Select[row](ctx, tx, `SELECT day, counts FROM deferred_counts`)
		if err != nil {
			return err
		}
		byDay := map[scout.Date][]JobCount{}
		for _, r := range rows {
			var counts []JobCount
			if err := json.Unmarshal(r.Counts, &counts); err != nil {
				return err
			}
			byDay[scout.Date(r.Day)] = append(byDay[scout.Date(r.Day)], counts...)
		}
		for day, counts := range byDay {
			if err := New(tx).addCounts(ctx, day, counts); err != nil {
				return err
			}
		}
		return sqldb.ExecIn(ctx, tx, `DELETE FROM deferred_counts`)
	})
}
