package ledger

import (
	"context"
	"errors"
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/forgotten"
	"scoutmail/internal/store/sqldb"
)

// pagesPerStep bounds the decisions that one transaction writes, and so how long other slots' claims wait.
const pagesPerStep = 512

var (
	errPlanned    = errors.New("the slot is no longer waiting for a plan")
	errSuperseded = errors.New("a later attempt is planning the slot")
)

// SavePlan writes a waiting slot's mails and decisions, and lets it send once all are written. It leaves any other
// slot alone. It takes many short transactions, so an interrupted attempt leaves rows, which the next one deletes.
func (s *Store) SavePlan(ctx context.Context, key scout.SlotKey, plan *Plan) error {
	err := (&planWriter{store: s, key: key}).write(ctx, plan)
	if errors.Is(err, errPlanned) {
		return nil
	}
	return err
}

// planWriter is one attempt at writing a slot's plan. Only the latest attempt may write.
type planWriter struct {
	store *Store
	key   scout.SlotKey
	// attempt is 0 until begin has numbered it.
	attempt int
}

func (w *planWriter) write(ctx context.Context, plan *Plan) error {
	if err := w.begin(ctx); err != nil {
		return err
	}
	var pages []planPage
	for mails := range slices.Chunk(plan.Mails, sqldb.PageRows) {
		pages = append(pages, func(tx *sqldb.DB, slot *scout.Slot) error { return insertMails(ctx, tx, slot, mails) })
	}
	for some := range slices.Chunk(plan.Decisions, pagesPerStep) {
		pages = append(pages, func(tx *sqldb.DB, _ *scout.Slot) error {
			return insertDecisions(ctx, tx, realLedger, w.key, some)
		})
	}
	if err := sqldb.InTxEach(ctx, w.store.db, pages, func(tx *sqldb.DB, page planPage) error {
		if err := tx.ShareLedger(ctx); err != nil {
			return err
		}
		return w.ifLatest(ctx, tx, page)
	}); err != nil {
		return err
	}
	if part := plan.Experiment; part != nil {
		for some := range slices.Chunk(part.Participants, sqldb.PageRows) {
			enrol := func(tx *sqldb.DB, _ *scout.Slot) error { return experiments.New(tx).Enrol(ctx, part, some) }
			if err := w.step(ctx, enrol); err != nil {
				return err
			}
		}
	}
	return w.step(ctx, func(tx *sqldb.DB, slot *scout.Slot) error { return startSending(ctx, tx, slot, plan) })
}

// planPage writes a part of a plan.
type planPage func(tx *sqldb.DB, slot *scout.Slot) error

// begin makes this attempt the latest, and deletes what earlier ones wrote.
func (w *planWriter) begin(ctx context.Context) error {
	return w.store.inSlot(ctx, w.key, func(tx *sqldb.DB, slot *scout.Slot) error {
		latest, err := latestAttempt(ctx, tx, slot)
		if err != nil {
			return err
		}
		w.attempt = latest + 1
		return sqldb.ExecAll(ctx, tx,
			sqldb.Stmt(`DELETE FROM deliveries WHERE slot_id = ?`, slot.ID),
			sqldb.Stmt(`DELETE FROM decisions`+ofSlot, realLedger, w.key.Date.String(), w.key.Name),
			sqldb.Stmt(`UPDATE slots SET plan_attempt = ?, format = ? WHERE id = ?`, w.attempt, mailFormat, slot.ID))
	})
}

// step writes a page under the ledger's lock.
func (w *planWriter) step(ctx context.Context, page planPage) error {
	return w.store.db.InLedger(ctx, func(tx *sqldb.DB) error { return w.ifLatest(ctx, tx, page) })
}

// ifLatest writes a page if this attempt is still the latest.
func (w *planWriter) ifLatest(ctx context.Context, tx *sqldb.DB, page planPage) error {
	slot, err := slotByKey(ctx, tx, w.key)
	if err != nil {
		return err
	}
	switch latest, err := latestAttempt(ctx, tx, slot); {
	case err != nil:
		return err
	case latest != w.attempt:
		return errSuperseded
	}
	return page(tx, slot)
}

// latestAttempt returns errPlanned unless the slot is waiting.
func latestAttempt(ctx context.Context, tx *sqldb.DB, slot *scout.Slot) (attempt int, err error) {
	if slot.State != scout.SlotWaiting {
		return 0, errPlanned
	}
	err = tx.GetContext(ctx, &attempt, `SELECT plan_attempt FROM slots WHERE id = ?`, slot.ID)
	return attempt, err
}

func insertMails(ctx context.Context, tx *sqldb.DB, slot *scout.Slot, mails []*scout.PlannedMail) error {
	gone, err := forgotten.Between(ctx, tx, mails[0].Candidate, mails[len(mails)-1].Candidate)
	if err != nil {
		return err
	}
	insert := sqldb.NewBulk(ctx, tx,
		`INSERT INTO deliveries (slot_id, candidate, address, state, reason, cause, jobs, spares, spread, arm)`, ``)
	for _, mail := range mails {
		if gone[mail.Candidate] {
			continue
		}
		state := scout.Pending
		if mail.Barred.Given() {
			state = scout.Suppressed
		}
		sentence, cause := reasonColumns(mail.Barred)
		insert.Add(slot.ID, mail.Candidate, mail.Address, string(state), sentence, cause,
			sqldb.PackShortlist(mail.Jobs), sqldb.PackShortlist(mail.Spares), sqldb.PackShortlist(mail.Spread),
			string(mail.Arm))
	}
	return insert.Flush()
}

func startSending(ctx context.Context, tx *sqldb.DB, slot *scout.Slot, plan *Plan) error {
	// A hold replaces a pause, or resuming would send the slot unexamined.
	hold := reason.Join(slot.Hold, plan.Hold)
	if hold.Given() {
		slot.Brake, slot.Reason = scout.Held, hold
	}
	if _, err := EndMails(ctx, tx, ` WHERE slot_id = ? AND state = 'suppressed'`, slot.ID); err != nil {
		return err
	}
	if err := experiments.New(tx).AddSlot(ctx, plan.Experiment, slot.ID, slot.SlotKey, plan.Mails); err != nil {
		return err
	}
	cooldowns := plan.Run.Settings.Cooldowns
	return UpdateSlot(ctx, tx, slot, `state = 'sending', brake = ?, reason = ?, hold = ?, run_id = ?, revision = ?,
		jobs_per_mail = ?, pair_days = ?, employer_days = ?, pacing = ?, not_due = ?`,
		slot.Brake, slot.Reason, hold, plan.Run.ID, plan.Revision,
		plan.JobsPerMail, cooldowns.PairDays, cooldowns.EmployerDays, string(plan.Pacing), plan.NotDue)
}

// RunWasMailed reports whether a slot with no standing hold has claimed mail from a run.
func (s *Store) RunWasMailed(ctx context.Context, run *scout.Run) (mailed bool, err error) {
	err = s.db.GetContext(ctx, &mailed,
		`SELECT EXISTS (SELECT 1 FROM slots WHERE run_id = ? AND changes > 0 AND hold = '')`, run.ID)
	return mailed, err
}
