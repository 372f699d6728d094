package ledger

import (
	"context"
	"errors"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// Plan is a slot's mails and what they were chosen from.
type Plan struct {
	Run         *scout.Run
	Revision    int64
	JobsPerMail int
	// Mails are in order of candidate, one to an address.
	Mails []*scout.PlannedMail
	// Hold, if not empty, is why the slot must wait for an operator.
	Hold string
}

var (
	errPlanned    = errors.New("the slot is no longer waiting for a plan")
	errSuperseded = errors.New("a later attempt is planning the slot")
)

// SavePlan writes a waiting slot's ledger, and lets it send once all is written. It leaves any other slot alone.
func (s *Store) SavePlan(ctx context.Context, key scout.SlotKey, plan *Plan) error {
	var attempt, latest int
	step := func(work func(*sqldb.DB, *scout.Slot) error) error {
		return s.inSlot(ctx, key, func(tx *sqldb.DB, slot *scout.Slot) error {
			switch err := tx.GetContext(ctx, &latest, `SELECT plan_attempt FROM slots WHERE id = ?`, slot.ID); {
			case err != nil:
				return err
			case slot.State != scout.SlotWaiting:
				return errPlanned
			case attempt != 0 && attempt != latest:
				return errSuperseded
			}
			return work(tx, slot)
		})
	}
	err := step(func(tx *sqldb.DB, slot *scout.Slot) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM deliveries WHERE slot_id = ?`, slot.ID); err != nil {
			return err
		}
		return UpdateSlot(ctx, tx, slot, `plan_attempt = plan_attempt + 1`)
	})
	attempt = latest + 1
	for page := range slices.Chunk(plan.Mails, sqldb.PageRows) {
		if err == nil {
			err = step(func(tx *sqldb.DB, slot *scout.Slot) error { return insertMails(ctx, tx, slot, page) })
		}
	}
	if err == nil {
		err = step(func(tx *sqldb.DB, slot *scout.Slot) error { return startSending(ctx, tx, slot, plan) })
	}
	if errors.Is(err, errPlanned) {
		return nil
	}
	return err
}

func insertMails(ctx context.Context, tx *sqldb.DB, slot *scout.Slot, mails []*scout.PlannedMail) error {
	forgotten, err := forgotten.Between(ctx, tx, mails[0].Candidate, mails[len(mails)-1].Candidate)
	if err != nil {
		return err
	}
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO deliveries (slot_id, candidate, address, state, reason, jobs, spares, spread)`, ``)
	for _, mail := range mails {
		if forgotten[mail.Candidate] {
			continue
		}
		state := scout.Pending
		if mail.Barred != "" {
			state = scout.Suppressed
		}
		insert.Add(slot.ID, mail.Candidate, mail.Address, string(state), mail.Barred, sqldb.PackShortlist(mail.Jobs), sqldb.PackShortlist(mail.Spares),
			sqldb.PackShortlist(mail.Spread))
	}
	return insert.Flush()
}

func startSending(ctx context.Context, tx *sqldb.DB, slot *scout.Slot, plan *Plan) error {
	// A hold replaces a pause, or resuming would send the slot unexamined.
	if plan.Hold != "" {
		slot.Brake, slot.Reason = scout.Held, sqldb.Clip(plan.Hold, maxSlotReason)
	}
	if _, err := EndMails(ctx, tx, ` WHERE slot_id = ? AND state = 'suppressed'`, slot.ID); err != nil {
		return err
	}
	cooldowns := plan.Run.Settings.Cooldowns
	return UpdateSlot(ctx, tx, slot, `state = 'sending', brake = ?, reason = ?, run_id = ?, revision = ?, jobs_per_mail = ?,
		pair_days = ?, employer_days = ?, hold = ?`,
		slot.Brake, slot.Reason, plan.Run.ID, plan.Revision, plan.JobsPerMail, cooldowns.PairDays,
		cooldowns.EmployerDays, sqldb.Clip(plan.Hold, maxSlotReason))
}

// RunWasMailed reports whether any slot has claimed mail from a run. A slot whose hold still stands does not count,
// since releasing one redriven mail does not judge the run.
func (s *Store) RunWasMailed(ctx context.Context, run *scout.Run) (mailed bool, err error) {
	err = s.db.GetContext(ctx, &mailed,
		`SELECT EXISTS (SELECT 1 FROM slots WHERE run_id = ? AND changes > 0 AND hold = '')`, run.ID)
	return mailed, err
}
