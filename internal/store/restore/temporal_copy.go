package restore

import (
	"context"
	"encoding/json"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// mysqlOrigin changes when the database is loaded from a dump, or is served by another server.
const mysqlOrigin = `(SELECT CONCAT_WS(' ', @@server_uuid, MAX(create_time)) FROM information_schema.tables
	WHERE table_schema = DATABASE() AND table_name = 'temporal_copy')`

// Schedule is as much of one of Temporal's schedules as it takes to create it again.
type Schedule struct {
	ID     string `json:"id"`
	At     string `json:"at"`
	Zone   string `json:"zone"`
	Paused bool   `json:"paused"`
	Note   string `json:"note"`
}

// TemporalCopy is what Temporal held when it was last seen.
type TemporalCopy struct {
	// Origin changes when Temporal loses its data. It is empty until Temporal has been seen.
	Origin string `db:"temporal_origin"`
	// Moved reports that this database has been restored, or has moved to another server, since then.
	Moved     bool       `db:"moved"`
	Schedules []Schedule `db:"-"`
}

// TemporalCopy returns what was saved last.
func (s *Store) TemporalCopy(ctx context.Context) (TemporalCopy, error) {
	var row struct {
		TemporalCopy
		Encoded []byte `db:"schedules"`
	}
	err := s.db.GetContext(ctx, &row,
		`SELECT temporal_origin, mysql_origin <> `+mysqlOrigin+` AS moved, schedules FROM temporal_copy WHERE id = 1`)
	if err == nil {
		err = json.Unmarshal(row.Encoded, &row.Schedules)
	}
	return row.TemporalCopy, err
}

// SaveSchedules replaces the copy of the schedules.
func (s *Store) SaveSchedules(ctx context.Context, schedules []Schedule) error {
	encoded, err := json.Marshal(schedules)
	if err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, s.db, `UPDATE temporal_copy SET schedules = ? WHERE id = 1`, string(encoded))
}

// SaveOrigin records that Temporal has all that it should. If it had lost its data, that enters the audit log, once.
func (s *Store) SaveOrigin(ctx context.Context, origin string) error {
	return s.db.InTx(ctx, func(tx *sqldb.DB) error {
		recovered, err := sqldb.Changes(ctx, tx,
			`UPDATE temporal_copy SET recovered_at = NOW(6) WHERE id = 1 AND temporal_origin NOT IN ('', ?)`, origin)
		if err == nil && recovered {
			err = audit.Add(ctx, tx, audit.Staff{Actor: "scoutmail"}, "recover-temporal", scout.Subject{}, "")
		}
		if err != nil {
			return err
		}
		return sqldb.ExecIn(ctx, tx,
			`UPDATE temporal_copy SET temporal_origin = ?, mysql_origin = `+mysqlOrigin+` WHERE id = 1`, origin)
	})
}

// RecoveredWithin reports whether a loss of Temporal's data was made good in the period up to now.
func (s *Store) RecoveredWithin(ctx context.Context, period time.Duration) (recovered bool, err error) {
	err = s.db.GetContext(ctx, &recovered,
		`SELECT EXISTS (SELECT 1 FROM temporal_copy WHERE recovered_at > NOW(6) - INTERVAL ? SECOND)`, period.Seconds())
	return recovered, err
}

// HoldUnverified holds the unfinished slots, when no checkpoint is left to show that the ledger is whole. One that
// waits for its plan, or is paused, may have gone on to send since the backup too.
func (s *Store) HoldUnverified(ctx context.Context) error {
	return s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		slots, err := ledger.QuerySlots(ctx, tx, `WHERE state IN ('waiting', 'sending')`)
		if err != nil {
			return err
		}
		for _, slot := range slots {
			why := reason.Of(reason.LedgerUnverified)
			switch {
			case slot.Brake != scout.Held:
			case slot.Reason.Code == why.Code:
				why = slot.Reason
			default:
				why = reason.Join(why, slot.Reason)
			}
			// The brake goes when the slot ends, and a redrive brings back only what is in hold.
			const hold = `brake = ?, reason = ?, hold = ?`
			if err := ledger.UpdateSlot(ctx, tx, slot, hold, scout.Held, why, why); err != nil {
				return err
			}
		}
		return nil
	})
}
