package restore

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

const (
	// tokensKept is more than one because workers race to save a checkpoint outside, so an old one may win.
	tokensKept = 1000
	// checkpointSlots bounds a checkpoint's size.
	checkpointSlots = 400
)

// Checkpoint is a state that the database has reached, to be kept outside it. Only its random token shows whether
// a database has been in that state, since counters grow again after a restore.
type Checkpoint struct {
	Token    string
	At       time.Time
	Revision int64
	// Slots lists those from FirstDate on that have had a plan.
	FirstDate scout.Date
	Slots     []SlotProgress
}

// SlotProgress is how far a slot had come.
type SlotProgress struct {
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

// State returns a number that changes whenever the next checkpoint would differ from the last.
func (s *Store) State(ctx context.Context) (uint64, error) {
	_, state, err := readState(ctx, s.db)
	return state, err
}

// readState returns a checkpoint without its token and time, and a hash of it.
func readState(ctx context.Context, db *sqldb.DB) (c Checkpoint, state uint64, err error) {
	if c.Revision, err = db.Revision(ctx); err != nil {
		return c, 0, err
	}
	if c.FirstDate, err = ledger.FirstDate(ctx, db); err != nil {
		return c, 0, err
	}
	type row struct {
		Date     sqldb.DateColumn `db:"date"`
		Name     string           `db:"name"`
		OpenedAt time.Time        `db:"opened_at"`
		Changes  int64            `db:"changes"`
		Ended    bool             `db:"ended"`
	}
	err = sqldb.Each(ctx, db, func(r row) {
		key := scout.SlotKey{Date: scout.Date(r.Date), Name: r.Name}
		c.Slots = append(c.Slots, SlotProgress{SlotKey: key, OpenedAt: r.OpenedAt, Changes: r.Changes, Ended: r.Ended})
	}, `SELECT date, name, opened_at, changes, ended_at IS NOT NULL AS ended FROM slots
		WHERE date >= ? AND (run_id IS NOT NULL OR sealed) ORDER BY date DESC, name DESC LIMIT ?`,
		c.FirstDate.String(), checkpointSlots)
	if err != nil {
		return c, 0, err
	}
	if len(c.Slots) == checkpointSlots {
		c.FirstDate = c.Slots[checkpointSlots-1].Date + 1
	}
	encoded, err := json.Marshal(c)
	return c, xxhash.Sum64(encoded), err
}

// Mark returns the checkpoint that follows the one kept outside, which is nil if there is none. If the database has
// never been in that one's state, Mark holds all mail until Reconcile, and returns nil.
func (s *Store) Mark(ctx context.Context, outside *Checkpoint) (next *Checkpoint, err error) {
	err = s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		next = nil
		restored, err := holdIfRestored(ctx, tx, outside)
		if err == nil && !restored {
			next, err = nextCheckpoint(ctx, tx)
		}
		return err
	})
	return next, err
}

// nextCheckpoint makes a new token only if the state has changed since the last one.
func nextCheckpoint(ctx context.Context, tx *sqldb.DB) (*Checkpoint, error) {
	next, state, err := readState(ctx, tx)
	if err != nil {
		return nil, err
	}
	var last struct {
		Seq   int64     `db:"seq"`
		Token string    `db:"token"`
		At    time.Time `db:"at"`
		State uint64    `db:"state"`
	}
	err = tx.GetContext(ctx, &last, `SELECT seq, token, at, state FROM marks ORDER BY seq DESC LIMIT 1`)
	switch {
	case errors.Is(err, sql.ErrNoRows):
	case err != nil:
		return nil, err
	case last.State == state:
		next.Token, next.At = last.Token, last.At
		return &next, nil
	}
	next.Token, next.At = rand.Text(), time.Now().UTC()
	return &next, sqldb.ExecAll(ctx, tx,
		sqldb.Stmt(`INSERT INTO marks (token, state, at) VALUES (?, ?, ?)`, next.Token, state, next.At),
		sqldb.Stmt(`DELETE FROM marks WHERE seq < ?`, last.Seq-tokensKept))
}

func holdIfRestored(ctx context.Context, tx *sqldb.DB, outside *Checkpoint) (restored bool, err error) {
	if outside != nil {
		if err := recordIfLost(ctx, tx, outside); err != nil {
			return false, err
		}
	}
	err = tx.GetContext(ctx, &restored, `SELECT lost_marker IS NOT NULL FROM installation WHERE id = 1`)
	if err != nil || !restored {
		return false, err
	}
	const hold = `UPDATE slots SET brake = ?, reason = ? WHERE state = 'sending' AND brake <> ?`
	return true, sqldb.ExecIn(ctx, tx, hold, scout.Held, reason.Of(reason.Restored), scout.Held)
}

// recordIfLost stores a checkpoint whose token the database does not have.
func recordIfLost(ctx context.Context, tx *sqldb.DB, outside *Checkpoint) error {
	var known bool
	err := tx.GetContext(ctx, &known, `SELECT EXISTS (SELECT 1 FROM marks WHERE token = ?)`, outside.Token)
	if err != nil || known {
		return err
	}
	encoded, err := json.Marshal(outside)
	if err != nil {
		return err
	}
	return sqldb.ExecIn(ctx, tx, `UPDATE installation SET lost_marker = ? WHERE id = 1`, string(encoded))
}
