package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

const (
	// marksKept covers a marker that lags because workers raced to write it.
	marksKept = 1000
	// markedSlots bounds a marker's size.
	markedSlots = 400

	restoredReason = "MySQL was restored from a backup, and has lost sends or opt-outs; run `scoutmail reconcile` first"
)

// Marker is a state that the database has reached, to be kept outside it. Only its random token shows whether
// a database has been in that state, since counters grow again after a restore.
type Marker struct {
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

func readState(ctx context.Context, db sqlx.QueryerContext) (m Marker, state uint64, err error) {
	if err := db.QueryRowxContext(ctx, `SELECT r.current, i.first_date FROM revisions r, installation i WHERE r.id = 1 AND i.id = 1`).
		Scan(&m.Revision, (*dateColumn)(&m.FirstDate)); err != nil {
		return m, 0, err
	}
	if err := eachRow(ctx, db, func(rows *sqlx.Rows) error {
		var slot MarkedSlot
		err := rows.Scan((*dateColumn)(&slot.Date), &slot.Name, &slot.OpenedAt, &slot.Changes, &slot.Ended)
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
func (s *Store) Mark(ctx context.Context, outside *Marker) (next *Marker, err error) {
	err = s.inLedger(ctx, func(tx *sqlx.Tx) error {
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
		return execAll(ctx, tx,
			stmt(`INSERT INTO marks (token, state, at) VALUES (?, ?, ?)`, m.Token, state, m.At),
			stmt(`DELETE FROM marks WHERE seq < ?`, seq-marksKept))
	})
	return next, err
}

func holdIfRestored(ctx context.Context, tx *sqlx.Tx, outside *Marker) (restored bool, err error) {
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
	return true, execIn(ctx, tx, `UPDATE slots SET brake = ?, reason = ? WHERE state = 'sending' AND brake <> ?`, scout.Held, restoredReason, scout.Held)
}

// Loss is what a restored database lacks.
type Loss struct {
	// The changes made between From and Until are lost. From is zero if it is not known.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until"`
	// Slots have sent mail, or may have, that the database does not know of.
	Slots []scout.SlotKey `json:"slots"`

	marker Marker
}

// Loss returns what Mark has found to be lost, or nil.
func (s *Store) Loss(ctx context.Context) (*Loss, error) {
	var encoded []byte
	loss := &Loss{Slots: []scout.SlotKey{}}
	if err := s.db.QueryRowContext(ctx, `SELECT lost_marker, (SELECT MAX(at) FROM marks) FROM installation WHERE id = 1`).
		Scan(&encoded, (*timeColumn)(&loss.From)); err != nil || encoded == nil {
		return nil, err
	}
	if err := json.Unmarshal(encoded, &loss.marker); err != nil {
		return nil, err
	}
	loss.Until = loss.marker.At
	for _, slot := range loss.marker.Slots {
		// One that had not ended may have gone on after the marker was written.
		var intact bool
		if err := s.db.GetContext(ctx, &intact, `SELECT EXISTS (SELECT 1 FROM slots WHERE date = ? AND name = ? AND opened_at = ? AND changes = ?
			AND ended_at IS NOT NULL)`, slot.Date.String(), slot.Name, slot.OpenedAt, slot.Changes); err != nil {
			return nil, err
		}
		if !intact || !slot.Ended {
			loss.Slots = append(loss.Slots, slot.SlotKey)
		}
	}
	return loss, nil
}

// Reconcile ends a loss's slots for good, and then lets other mail go again.
func (s *Store) Reconcile(ctx context.Context, by Staff, loss *Loss) error {
	for _, key := range loss.Slots {
		if err := s.seal(ctx, key); err != nil {
			return err
		}
	}
	return s.inLedger(ctx, func(tx *sqlx.Tx) error {
		if err := audit(ctx, tx, by, "reconcile", scout.Subject{}, ""); err != nil {
			return err
		}
		return execAll(ctx, tx,
			closeDatesBefore(loss.marker.FirstDate),
			stmt(`INSERT INTO marks (token, state, at) VALUES (?, 0, ?) ON DUPLICATE KEY UPDATE token = token`, loss.marker.Token, loss.marker.At),
			stmt(`UPDATE installation SET lost_marker = NULL WHERE id = 1`))
	})
}

// seal takes every mail of a slot that could have gone out since the backup for unknown, so that its jobs count toward cooldowns.
func (s *Store) seal(ctx context.Context, key scout.SlotKey) error {
	const reason = "it may have gone out before MySQL was restored"
	for more := true; more; {
		if err := s.inLedger(ctx, func(tx *sqlx.Tx) error {
			if err := execIn(ctx, tx, `INSERT INTO slots (date, name, tag, state, opened_at, expires_at) VALUES (?, ?, '', 'finished', NOW(6), NOW(6))
				ON DUPLICATE KEY UPDATE id = id`, key.Date.String(), key.Name); err != nil {
				return err
			}
			slot, err := slotByKey(ctx, tx, key)
			if err != nil {
				return err
			}
			if more, err = endMails(ctx, tx, `, state = 'unknown', reason = ?, claim = ''
				WHERE slot_id = ? AND state IN ('pending', 'claimed') LIMIT ?`, reason, slot.ID, ledgerPage); err != nil {
				return err
			}
			return updateSlot(ctx, tx, slot, `sealed = TRUE, state = 'finished', brake = '', reason = ?, changes = changes + 1,
				ended_at = COALESCE(ended_at, NOW(6))`, "it went out before MySQL was restored, and its ledger is incomplete")
		}); err != nil {
			return err
		}
	}
	return nil
}
