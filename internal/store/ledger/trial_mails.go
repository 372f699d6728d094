package ledger

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/sqldb"
)

// insertMails keeps the order, scores and arm of the mails of the slot that tx has just inserted. Results need them.
func (t *trialLedger) insertMails(
	ctx context.Context, tx *sqldb.DB, key scout.SlotKey, plan *Plan, gone map[scout.CandidateNum]bool,
) error {
	var slot int64
	if err := tx.GetContext(ctx, &slot, `SELECT LAST_INSERT_ID()`); err != nil {
		return err
	}
	if err := experiments.New(tx).AddSlot(ctx, plan.Experiment, slot, key, plan.Mails); err != nil {
		return err
	}
	insert := sqldb.NewBulk(ctx, tx, `INSERT INTO shadow_mails (trial, slot_id, candidate, jobs, arm)`, ``)
	for _, mail := range plan.Mails {
		if !mail.Barred.Given() && !gone[mail.Candidate] {
			insert.Add(t.number, slot, mail.Candidate, sqldb.PackShortlist(mail.Jobs), string(mail.Arm))
		}
	}
	return insert.Flush()
}
