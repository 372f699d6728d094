package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// ErrSlotState reports an order that makes no sense for a slot as it stands.
var ErrSlotState = errors.New("not possible now")

// mailFormat is the version of the layout of the job lists in deliveries. It is stored once for each slot.
const mailFormat = 1

type slotRow struct {
	ID            int64            `db:"id"`
	Date          sqldb.DateColumn `db:"date"`
	Name          string           `db:"name"`
	Tag           string           `db:"tag"`
	State         scout.SlotState  `db:"state"`
	Brake         scout.Brake      `db:"brake"`
	Reason        reason.Reason    `db:"reason"`
	Hold          reason.Reason    `db:"hold"`
	Cancelled     bool             `db:"cancelled"`
	Redriven      bool             `db:"redriven"`
	OpenedAt      time.Time        `db:"opened_at"`
	ExpiresAt     time.Time        `db:"expires_at"`
	EndedAt       sqldb.TimeColumn `db:"ended_at"`
	Run           scout.RunID      `db:"run"`
	Revision      int64            `db:"revision"`
	JobsPerMail   int              `db:"jobs_per_mail"`
	PairDays      int              `db:"pair_days"`
	EmployerDays  int              `db:"employer_days"`
	Pacing        scout.Pacing     `db:"pacing"`
	NotDue        int              `db:"not_due"`
	RatesAccepted bool             `db:"rates_accepted"`
	Format        int              `db:"format"`
}

const slotFields = `slots.id, date, name, slots.tag, state, brake, reason, hold, cancelled, redriven, opened_at,
	expires_at, ended_at, COALESCE(run_id, 0) AS run, slots.revision, jobs_per_mail, pair_days, employer_days, pacing,
	not_due, rates_accepted, format`

func (r *slotRow) checkFormat() error {
	return scout.CheckFormat("a slot's mail", r.Format, mailFormat)
}

func (r *slotRow) slot() *scout.Slot {
	return &scout.Slot{
		ID: r.ID, SlotKey: scout.SlotKey{Date: scout.Date(r.Date), Name: r.Name}, Tag: r.Tag,
		State: r.State, Brake: r.Brake, Reason: r.Reason, Hold: r.Hold, Cancelled: r.Cancelled, Redriven: r.Redriven,
		OpenedAt: r.OpenedAt, ExpiresAt: r.ExpiresAt, EndedAt: time.Time(r.EndedAt),
		Run: r.Run, Revision: r.Revision, JobsPerMail: r.JobsPerMail, Pacing: r.Pacing, NotDue: r.NotDue,
		RatesAccepted: r.RatesAccepted,
		Cooldowns:     scout.Cooldowns{PairDays: r.PairDays, EmployerDays: r.EmployerDays},
	}
}

// QuerySlots returns the slots that a clause selects. It refuses a slot whose mails this release cannot read.
func QuerySlots(ctx context.Context, db *sqldb.DB, where string, args ...any) (slots []*scout.Slot, err error) {
	var rows []slotRow
	if err := db.SelectContext(ctx, &rows, `SELECT `+slotFields+` FROM slots `+where, args...); err != nil {
		return nil, err
	}
	for _, row := range rows {
		if err := row.checkFormat(); err != nil {
			return nil, err
		}
		slots = append(slots, row.slot())
	}
	return slots, nil
}

// idsOf returns slots' ids for an IN (?), with a 0 so that the list is never empty.
func idsOf(slots []*scout.Slot) []int64 {
	ids := []int64{0}
	for _, slot := range slots {
		ids = append(ids, slot.ID)
	}
	return ids
}

func slotByKey(ctx context.Context, db *sqldb.DB, key scout.SlotKey) (*scout.Slot, error) {
	slots, err := QuerySlots(ctx, db, `WHERE date = ? AND name = ?`, key.Date.String(), key.Name)
	return sqldb.Only(slots, err, fmt.Sprintf("slot %s", key))
}

// Slot returns one slot.
func (s *Store) Slot(ctx context.Context, key scout.SlotKey) (*scout.Slot, error) {
	return slotByKey(ctx, s.db, key)
}

// UnfinishedSlot returns the latest slot of a name that has not ended and is still valid.
func (s *Store) UnfinishedSlot(ctx context.Context, name string) (*scout.Slot, error) {
	slots, err := QuerySlots(ctx, s.db,
		`WHERE name = ? AND ended_at IS NULL AND expires_at > NOW(6) ORDER BY id DESC LIMIT 1`, name)
	return sqldb.Only(slots, err, "unfinished slot "+name)
}

// RecentSlots returns up to limit slots, newest first.
func (s *Store) RecentSlots(ctx context.Context, limit int) ([]*scout.Slot, error) {
	return QuerySlots(ctx, s.db, `ORDER BY id DESC LIMIT ?`, limit)
}

// inSlot runs work under the ledger's lock, with the slot as it then stands.
func (s *Store) inSlot(ctx context.Context, key scout.SlotKey, work func(*sqldb.DB, *scout.Slot) error) error {
	return s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		slot, err := slotByKey(ctx, tx, key)
		if err != nil {
			return err
		}
		return work(tx, slot)
	})
}

// UpdateSlot applies a SET clause to a slot. The caller holds the ledger's lock or, for the folded columns, the
// revision lock.
func UpdateSlot(ctx context.Context, db *sqldb.DB, slot *scout.Slot, set string, args ...any) error {
	_, err := db.ExecContext(ctx, `UPDATE slots SET `+set+` WHERE id = ?`, append(args, slot.ID)...)
	return err
}

// OpenSlot creates a slot that is valid until expires, or starts again one that was never planned and has
// been given up. Any other slot is returned as it is.
func (s *Store) OpenSlot(ctx context.Context, key scout.SlotKey, expires time.Time) (slot *scout.Slot, err error) {
	err = s.db.InLedger(ctx, func(tx *sqldb.DB) error {
		if err := refuseInShadow(ctx, tx); err != nil {
			return err
		}
		slot, err = slotByKey(ctx, tx, key)
		// A finished slot sends nothing more, so it may be returned even if its date is closed.
		finished := err == nil && slot.State == scout.SlotFinished
		if refusal := checkSendable(ctx, tx, key); refusal != nil && !finished {
			return refusal
		}
		switch {
		case errors.Is(err, sqldb.ErrNotFound):
			_, err = tx.ExecContext(ctx, `INSERT INTO slots (date, name, tag, state, opened_at, expires_at)
				VALUES (?, ?, ?, 'waiting', NOW(6), ?)`,
				key.Date.String(), key.Name, strings.ToLower(rand.Text()[:12]), expires)
		case err != nil:
		case slot.State == scout.SlotAbandoned:
			err = UpdateSlot(ctx, tx, slot,
				`state = 'waiting', reason = '', opened_at = NOW(6), expires_at = ?, ended_at = NULL`, expires)
		case slot.State == scout.SlotWaiting:
			err = UpdateSlot(ctx, tx, slot, `expires_at = IF(expires_at > NOW(6), expires_at, ?)`, expires)
		}
		if err == nil {
			slot, err = slotByKey(ctx, tx, key)
		}
		return err
	})
	return slot, err
}

// AbandonSlot gives up a slot that has no plan, and leaves any other alone.
func (s *Store) AbandonSlot(ctx context.Context, key scout.SlotKey, why reason.Reason) error {
	return s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
		if slot.State != scout.SlotWaiting {
			return nil
		}
		return UpdateSlot(ctx, tx, slot, `state = 'abandoned', brake = '', reason = ?, ended_at = NOW(6)`, why)
	})
}

func wrongState(slot *scout.Slot) error {
	return fmt.Errorf("%w: slot %s is %s", ErrSlotState, slot.SlotKey, slot.Status())
}

// ConfirmSlot lets a slot be the first to go through a relay that reaches real people. It lifts no other brake.
func (s *Store) ConfirmSlot(ctx context.Context, key scout.SlotKey) error {
	return s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
		if slot.Brake == scout.HeldFirst {
			return UpdateSlot(ctx, tx, slot, `confirmed = TRUE, brake = '', reason = ''`)
		}
		return UpdateSlot(ctx, tx, slot, `confirmed = TRUE`)
	})
}

// HoldIfFirst is called before a slot goes through a relay that reaches real people. Unless an operator
// has confirmed this slot or an earlier one, it holds the slot for the given reason.
func (s *Store) HoldIfFirst(ctx context.Context, key scout.SlotKey, why reason.Reason) (held bool, err error) {
	err = s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
		const confirm = `UPDATE ledger l, slots s SET l.relay_confirmed = TRUE WHERE s.id = ? AND s.confirmed`
		if _, err := tx.ExecContext(ctx, confirm, slot.ID); err != nil {
			return err
		}
		err := tx.GetContext(ctx, &held, `SELECT NOT relay_confirmed FROM ledger WHERE id = 1`)
		if err != nil || !held || slot.State != scout.SlotSending || slot.Brake != "" {
			return err
		}
		return UpdateSlot(ctx, tx, slot, `brake = ?, reason = ?`, scout.HeldFirst, why)
	})
	return held, err
}

// NoteSlot records what a slot with no brake is waiting for. The zero reason clears the note.
func (s *Store) NoteSlot(ctx context.Context, slot *scout.Slot, why reason.Reason) error {
	_, err := s.db.ExecContext(ctx, `UPDATE slots SET reason = ? WHERE id = ? AND state = 'sending' AND brake = ''`,
		why, slot.ID)
	return err
}
