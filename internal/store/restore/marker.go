package restore

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/jmoiron/sqlx"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

const (
	// marksKept covers a marker that lags because workers raced to write it.
	marksKept = 1000
	// markedSlots bounds a marker's size.
	markedSlots = 400
)

// Checkpoint is a state that the database has reached, to be kept outside it. Only its random token shows whether
// a database has been in that state, since counters grow again after a restore.
type Checkpoint struct {
	Token    string
	At       time.Time
	Revision int64
	// Slots lists those from FirstDate on that have had a plan.
	FirstDate scout.Date
	Slots     []MarkedSlot
}

// MarkedSlot is how far a slot had come.
type MarkedSlot struct {
	scout.SlotKey
	OpenedAt time.Time
	Changes  int64
	Ended    bool
}

// Installation returns the random name that this database shares with its backups alone.
func (s *Store) Installation(ctx context.Context) (tag string, err error) {
	err = s.db.GetContext(ctx, &tag, `SELECT tag FROM installation WHERE id = 1`)
	return tag, err
}

// State returns a number that changes whenever a marker would.
func (s *Store) State(ctx context.Context) (uint64, error) {
	_, state, err := readState(ctx, s.db)
	return state, err
}

func readState(ctx context.Context, db *sqldb.DB) (m Checkpoint, state uint64, err error) {
	if err := db.QueryRowxContext(ctx, `SELECT r.current, i.first_date FROM revisions r, installation i WHERE r.id = 1 AND i.id = 1`).
		Scan(&m.Revision, (*sqldb.DateColumn)(&m.FirstDate)); err != nil {
		return m, 0, err
	}
	if err := sqldb.EachRow(ctx, db, func(rows *sqlx.Rows) error {
		var slot MarkedSlot
		err := rows.Scan((*sqldb.DateColumn)(&slot.Date), &slot.Name, &slot.OpenedAt, &slot.Changes, &slot.Ended)
		m.Slots = append(m.Slots, slot)
		return err
	}, `SELECT date, name, opened_at, changes, ended_at IS NOT NULL FROM slots WHERE date >= ? AND (run_id IS NOT NULL OR sealed)
		ORDER BY date DESC, name DESC LIMIT ?`, m.FirstDate.String(), markedSlots); err != nil {
		return m, 0, err
	}
	if len(m.Slots) == markedSlots {
		m.FirstDate = m.Slots[markedSlots-1].Date + 1
	}
	encoded, err := json.Marshal(m)
	return m, xxhash.Sum64(encoded), err
}

// Mark returns the marker that follows the one kept outside, which is nil if there is none. If the database has
// never been in that one's state, Mark holds all mail until Reconcile, and returns nil.
func (s *Store) Mark(ctx context.Context, outside *Checkpoint) (next *Checkpoint, err error) {
	err = s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		next = nil
		if restored, err := holdIfRestored(ctx, tx, outside); restored || err != nil {
			return err
		}
		m, state, err := readState(ctx, tx)
		if err != nil {
			return err
		}
		var (
			seq    int64
			marked uint64
		)
		next = &m
		err = tx.QueryRowContext(ctx, `SELECT seq, token, at, state FROM marks ORDER BY seq DESC LIMIT 1`).Scan(&seq, &m.Token, &m.At, &marked)
		if err == nil && marked == state || err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		m.Token, m.At = rand.Text(), time.Now().UTC()
		return sqldb.ExecAll(ctx, tx,
			sqldb.Stmt(`INSERT INTO marks (token, state, at) VALUES (?, ?, ?)`, m.Token, state, m.At),
			sqldb.Stmt(`DELETE FROM marks WHERE seq < ?`, seq-marksKept))
	})
	return next, err
}

func holdIfRestored(ctx context.Context, tx *sqldb.DB, outside *Checkpoint) (restored bool, err error) {
	if outside != nil {
		encoded, err := json.Marshal(outside)
		if err != nil {
			return false, err
		}
		var known bool
		if err := tx.GetContext(ctx, &known, `SELECT EXISTS (SELECT 1 FROM marks WHERE token = ?)`, outside.Token); err != nil {
			return false, err
		}
		if !known {
			if _, err := tx.ExecContext(ctx, `UPDATE installation SET lost_marker = ? WHERE id = 1`, string(encoded)); err != nil {
				return false, err
			}
		}
	}
	if err := tx.GetContext(ctx, &restored, `SELECT lost_marker IS NOT NULL FROM installation WHERE id = 1`); err != nil || !restored {
		return false, err
	}
	return true, sqldb.ExecIn(ctx, tx, `UPDATE slots SET brake = ?, reason = ? WHERE state = 'sending' AND brake <> ?`, scout.Held, reason.Of(reason.Restored), scout.Held)
}
