package retention

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/kept"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/results"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// One statement of a prune deletes at most this many rows, or blobs of about a megabyte.
const (
	pruneRows  = 2000
	pruneBlobs = 20
)

// Limits says what a prune keeps.
type Limits struct {
	// Runs counts the latest published runs whose results stay.
	Runs int
	// MailDays counts the days before today whose ledger stays.
	MailDays  int
	Cooldowns scout.Cooldowns
	// Pacing needs some mail history too, whatever the cooldowns.
	Pacing scout.Pacing
}

// Pruned is what a prune did.
type Pruned struct {
	Runs  int `json:"runs"`
	Slots int `json:"slots"`
	Rows  int `json:"rows"`
}

type pruner struct {
	*Store
	Pruned
	progress func(rows int)
}

// Prune deletes what is no longer needed, a few rows at a time. It first marks what will go, so it may be
// interrupted, and may run beside anything else.
func (s *Store) Prune(ctx context.Context, today scout.Date, keep Limits, progress func(rows int)) (Pruned, error) {
	p := &pruner{Store: s, progress: progress}
	if err := ledger.New(s.db).FoldLedger(ctx); err != nil {
		return p.Pruned, err
	}
	if err := results.New(s.db).Update(ctx); err != nil {
		return p.Pruned, err
	}
	first, err := p.mark(ctx, today, keep)
	if err == nil {
		err = p.deleteRunData(ctx)
	}
	firstOutcomes := first
	if err == nil {
		firstOutcomes, err = p.closeExperiments(ctx, first)
	}
	if err == nil {
		err = p.deleteSlots(ctx, first)
	}
	if err == nil {
		err = p.deleteRunSummaries(ctx, first)
	}
	if err == nil {
		err = p.deleteOutcomes(ctx, firstOutcomes)
	}
	if err == nil {
		err = p.deleteInput(ctx, today, first, keep)
	}
	if err == nil {
		err = kept.New(s.db).Prune(ctx)
	}
	if err == nil {
		err = p.deleteAll(ctx, pruneRows, `DELETE FROM console_sessions WHERE expires_at <= NOW(6)`)
	}
	return p.Pruned, err
}

// liveSlot selects the slots that may still send, or record a result.
const liveSlot = `ended_at IS NULL AND expires_at > NOW() - INTERVAL 1 HOUR`

// mark marks the runs that nothing needs as pruned, and closes old dates to mail. It returns the first open date.
func (p *pruner) mark(ctx context.Context, today scout.Date, keep Limits) (first scout.Date, err error) {
	err = p.db.InLedger(ctx, func(tx *sqldb.DB) error {
		live, err := ledger.QuerySlots(ctx, tx, `WHERE `+liveSlot)
		if err != nil {
			return err
		}
		unneeded, err := unneededRuns(ctx, tx, max(keep.Runs, 1), live)
		if err != nil {
			return err
		}
		p.Runs = len(unneeded)
		first = today - scout.Date(keep.MailDays)
		for _, slot := range live {
			first = min(first, slot.Date)
		}
		if err := sqldb.ExecAll(ctx, tx,
			sqldb.Stmt(`UPDATE runs SET pruned = TRUE WHERE id IN (?)`, append(unneeded, 0)),
			ledger.CloseDatesBefore(first),
		); err != nil {
			return err
		}
		first, err = ledger.FirstDate(ctx, tx)
		return err
	})
	return first, err
}

// unneededRuns returns the ended runs, except the latest published ones and those that the views or a live slot use.
func unneededRuns(ctx context.Context, tx *sqldb.DB, latest int, live []*scout.Slot) ([]scout.RunID, error) {
	ended, err := runs.Query(ctx, tx, `WHERE state <> 'running' AND NOT pruned ORDER BY id DESC`)
	if err != nil {
		return nil, err
	}
	// During a shadow trial, the views' run is not the latest.
	var shown scout.RunID
	if err := tx.GetContext(ctx, &shown, `SELECT COALESCE(run_id, 0) FROM publication WHERE id = 1`); err != nil {
		return nil, err
	}
	var unneeded []scout.RunID
	published := 0
	for _, run := range ended {
		// A slot that has no plan yet may take any run of its date.
		uses := func(slot *scout.Slot) bool { return slot.Run == run.ID || slot.Run == 0 && slot.Date == run.Date }
		if run.State == scout.RunPublished {
			published++
			if published <= latest || run.ID == shown || slices.ContainsFunc(live, uses) {
				continue
			}
		}
		unneeded = append(unneeded, run.ID)
	}
	return unneeded, nil
}

// deleteAll repeats a DELETE, limit rows at a time, until none is left.
func (p *pruner) deleteAll(ctx context.Context, limit int, text string, args ...any) error {
	for {
		rows, err := p.deleteOnce(ctx, p.db, text+` LIMIT ?`, append(args, limit)...)
		if err != nil || rows < limit {
			return err
		}
	}
}

// deleteOnce runs a DELETE, and counts its rows.
func (p *pruner) deleteOnce(ctx context.Context, db *sqldb.DB, text string, args ...any) (int, error) {
	result, err := db.ExecContext(ctx, text, args...)
	if err != nil {
		return 0, err
	}
	rows, err := result.RowsAffected()
	p.Rows += int(rows)
	p.progress(p.Rows)
	return int(rows), err
}

// deleteSlots deletes the slots before first, with their mails and decisions. It keeps a slot whose mail a later
// slot's plan did not know of, because that slot's claims read it.
func (p *pruner) deleteSlots(ctx context.Context, first scout.Date) error {
	old, err := ledger.QuerySlots(ctx, p.db, `WHERE date < ? AND changes = folded_changes AND NOT (`+liveSlot+`)
		AND NOT EXISTS (SELECT 1 FROM slots later
			WHERE later.date >= ? AND later.run_id IS NOT NULL AND later.revision < slots.folded_revision)`,
		first.String(), first.String())
	if err != nil {
		return err
	}
	for _, slot := range old {
		if err := p.deleteSlot(ctx, slot); err != nil {
			return err
		}
	}
	// Stopping a trial deletes its decisions, unless that was interrupted.
	if err := ledger.New(p.db).DeleteStoppedTrials(ctx); err != nil {
		return err
	}
	return p.deleteQuotaUse(ctx, first)
}

// deleteSlot deletes the slot's own row last, so that the next prune finds whatever an interruption leaves.
func (p *pruner) deleteSlot(ctx context.Context, slot *scout.Slot) error {
	const decisions = `DELETE FROM decisions WHERE trial = 0 AND date = ? AND slot = ?`
	if err := p.deleteAll(ctx, pruneRows, decisions, slot.Date.String(), slot.Name); err != nil {
		return err
	}
	for _, table := range append([]string{"deliveries"}, reportTables...) {
		if err := p.deleteAll(ctx, pruneRows, `DELETE FROM `+table+` WHERE slot_id = ?`, slot.ID); err != nil {
			return err
		}
	}
	if _, err := p.deleteOnce(ctx, p.db, `DELETE FROM counted_mails WHERE slot_id = ?`, slot.ID); err != nil {
		return err
	}
	deleted, err := p.deleteOnce(ctx, p.db, `DELETE FROM slots WHERE id = ?`, slot.ID)
	p.Slots += deleted
	return err
}
