package retention

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// One statement of a prune deletes at most so many rows, or blobs of about a megabyte.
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
	first, err := p.mark(ctx, today, keep)
	if err == nil {
		err = p.runData(ctx)
	}
	if err == nil {
		err = p.ledger(ctx, first)
	}
	if err == nil {
		err = p.runSummaries(ctx, first)
	}
	if err == nil {
		err = p.input(ctx, first, keep.Cooldowns)
	}
	return p.Pruned, err
}

// liveSlot selects the slots that may still send, or record a result.
const liveSlot = `ended_at IS NULL AND expires_at > NOW() - INTERVAL 1 HOUR`

// mark closes the dates before the one that it returns to mail, and withdraws the runs that nothing needs.
func (p *pruner) mark(ctx context.Context, today scout.Date, keep Limits) (first scout.Date, err error) {
	err = p.db.InLedger(ctx, func(tx *sqldb.DB) error {
		live, err := ledger.QuerySlots(ctx, tx, `WHERE `+liveSlot)
		if err != nil {
			return err
		}
		runs, err := runs.Query(ctx, tx, `WHERE state <> 'running' AND NOT pruned ORDER BY id DESC`)
		if err != nil {
			return err
		}
		// During a shadow trial, the views' run is not the latest.
		var shown scout.RunID
		if err := tx.GetContext(ctx, &shown, `SELECT COALESCE(run_id, 0) FROM publication WHERE id = 1`); err != nil {
			return err
		}
		var unneeded []scout.RunID
		published := 0
		for _, run := range runs {
			if run.State == scout.RunPublished {
				needed := func(slot *scout.Slot) bool { return slot.Run == run.ID || slot.Run == 0 && slot.Date == run.Date }
				if published++; published <= max(keep.Runs, 1) || run.ID == shown || slices.ContainsFunc(live, needed) {
					continue
				}
			}
			unneeded = append(unneeded, run.ID)
		}
		first, p.Runs = today-scout.Date(keep.MailDays), len(unneeded)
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

// drain repeats a DELETE, limit rows at a time, until none is left.
func (p *pruner) drain(ctx context.Context, limit int, text string, args ...any) error {
	for {
		rows, err := p.count(ctx, p.db, text+` LIMIT ?`, append(args, limit)...)
		if err != nil || rows < limit {
			return err
		}
	}
}

func (p *pruner) count(ctx context.Context, db *sqldb.DB, text string, args ...any) (int, error) {
	result, err := db.ExecContext(ctx, text, args...)
	if err != nil {
		return 0, err
	}
	rows, err := result.RowsAffected()
	p.Rows += int(rows)
	p.progress(p.Rows)
	return int(rows), err
}

// ledger deletes the slots before first, but for those that a later slot's plan did not know of: its claims read them.
func (p *pruner) ledger(ctx context.Context, first scout.Date) error {
	ids, err := sqldb.Column[int64](ctx, p.db, `SELECT id FROM slots old WHERE date < ? AND changes = folded_changes AND NOT (`+liveSlot+`)
		AND NOT EXISTS (SELECT 1 FROM slots later WHERE later.date >= ? AND later.run_id IS NOT NULL AND later.revision < old.folded_revision)`,
		first.String(), first.String())
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := p.drain(ctx, pruneRows, `DELETE FROM deliveries WHERE slot_id = ?`, id); err != nil {
			return err
		}
		if _, err := p.count(ctx, p.db, `DELETE FROM slots WHERE id = ?`, id); err != nil {
			return err
		}
		p.Slots++
	}
	if err := p.drain(ctx, pruneBlobs, `DELETE FROM decisions WHERE trial = 0 AND date < ?`, first.String()); err != nil {
		return err
	}
	return p.drain(ctx, pruneRows, `DELETE FROM job_mails WHERE day < ?`, first.String())
}
