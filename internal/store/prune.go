package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
)

// ErrSlotPruned reports a slot that must not send, because what it has sent is no longer known.
var ErrSlotPruned = errors.New("its ledger may be gone, so it could mail people twice")

// One statement of a prune deletes at most so many rows, or blobs of about a megabyte.
const (
	pruneRows  = 2000
	pruneBlobs = 20
)

// Retention says what a prune keeps.
type Retention struct {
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
func (s *Store) Prune(ctx context.Context, today scout.Date, keep Retention, progress func(rows int)) (Pruned, error) {
	p := &pruner{Store: s, progress: progress}
	if err := s.FoldLedger(ctx); err != nil {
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
func (p *pruner) mark(ctx context.Context, today scout.Date, keep Retention) (first scout.Date, err error) {
	err = p.inLedger(ctx, func(tx *sqlx.Tx) error {
		live, err := querySlots(ctx, tx, `WHERE `+liveSlot)
		if err != nil {
			return err
		}
		runs, err := queryRuns(ctx, tx, `WHERE state <> 'running' AND NOT pruned ORDER BY id DESC`)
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
		if err := execAll(ctx, tx,
			stmt(`UPDATE runs SET pruned = TRUE WHERE id IN (?)`, append(unneeded, 0)),
			closeDatesBefore(first),
		); err != nil {
			return err
		}
		first, err = firstDate(ctx, tx)
		return err
	})
	return first, err
}

func closeDatesBefore(first scout.Date) statement {
	return stmt(`UPDATE installation SET first_date = GREATEST(first_date, CAST(? AS DATE)) WHERE id = 1`, first.String())
}

func firstDate(ctx context.Context, db sqlx.QueryerContext) (first scout.Date, err error) {
	err = db.QueryRowxContext(ctx, `SELECT first_date FROM installation WHERE id = 1`).Scan((*dateColumn)(&first))
	return first, err
}

// checkSendable refuses a slot whose record of mail is pruned, or was lost in a restore.
func checkSendable(ctx context.Context, db sqlx.QueryerContext, key scout.SlotKey) error {
	first, err := firstDate(ctx, db)
	if err != nil {
		return err
	}
	if key.Date < first {
		return fmt.Errorf("slot %s is from before %s: %w", key, first, ErrSlotPruned)
	}
	var sealed bool
	err = sqlx.GetContext(ctx, db, &sealed, `SELECT EXISTS (SELECT 1 FROM slots WHERE date = ? AND name = ? AND sealed)`, key.Date.String(), key.Name)
	if sealed {
		return fmt.Errorf("slot %s went out before MySQL was restored: %w", key, ErrSlotPruned)
	}
	return err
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

func (p *pruner) count(ctx context.Context, db sqlx.ExecerContext, text string, args ...any) (int, error) {
	result, err := db.ExecContext(ctx, text, args...)
	if err != nil {
		return 0, err
	}
	rows, err := result.RowsAffected()
	p.Rows += int(rows)
	p.progress(p.Rows)
	return int(rows), err
}

// runData deletes the results of withdrawn runs.
func (p *pruner) runData(ctx context.Context) error {
	for table, limit := range map[string]int{"run_parts": pruneBlobs, "partial_shortlists": pruneBlobs, "shortlists": pruneRows, "audiences": pruneRows} {
		ids, err := column[scout.RunID](ctx, p.db, `SELECT id FROM runs WHERE pruned AND EXISTS (SELECT 1 FROM `+table+` WHERE run_id = runs.id)`)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := p.drain(ctx, limit, `DELETE FROM `+table+` WHERE run_id = ?`, id); err != nil {
				return err
			}
		}
	}
	revisions, err := column[int64](ctx, p.db, `SELECT DISTINCT text_revision FROM keyword_sets`)
	if err != nil {
		return err
	}
	// A running match may yet turn to any text revision's sets.
	const used = `EXISTS (SELECT 1 FROM runs r WHERE r.state = 'running' OR NOT r.pruned AND r.text_revision = ?)`
	for _, revision := range revisions {
		if err := p.drain(ctx, keywordPage, `DELETE FROM keyword_sets WHERE text_revision = ? AND NOT `+used, revision, revision); err != nil {
			return err
		}
	}
	return nil
}

// ledger deletes the slots before first, but for those that a later slot's plan did not know of: its claims read them.
func (p *pruner) ledger(ctx context.Context, first scout.Date) error {
	ids, err := column[int64](ctx, p.db, `SELECT id FROM slots old WHERE date < ? AND changes = folded_changes AND NOT (`+liveSlot+`)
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
	return p.drain(ctx, pruneRows, `DELETE FROM job_mails WHERE day < ?`, first.String())
}

// runSummaries deletes the counts and timings of the runs before first, but for those that a kept run is compared with.
func (p *pruner) runSummaries(ctx context.Context, first scout.Date) error {
	kept, err := p.KeptRuns(ctx)
	if err != nil {
		return err
	}
	compared := []scout.RunID{0}
	for _, run := range kept {
		before, err := p.RunsBefore(ctx, run.ID, scout.RecentRuns)
		if err != nil {
			return err
		}
		for _, run := range before {
			compared = append(compared, run.ID)
		}
	}
	// One that was withdrawn only just now may still have results, which could not be found without it.
	ids, err := column[scout.RunID](ctx, p.db, `SELECT id FROM runs WHERE pruned AND date < ? AND id NOT IN (?)
		AND NOT EXISTS (SELECT 1 FROM run_parts WHERE run_id = runs.id)`, first.String(), compared)
	if err != nil {
		return err
	}
	for _, id := range ids {
		for _, rows := range []string{`run_steps WHERE run_id = ?`, `dead_jobs WHERE run_id = ?`, `runs WHERE id = ?`} {
			if err := p.drain(ctx, pruneRows, `DELETE FROM `+rows, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// input deletes the history and the versions that no kept run or slot can see, nor any that may yet start.
func (p *pruner) input(ctx context.Context, first scout.Date, cooldowns scout.Cooldowns) error {
	runs, err := queryRuns(ctx, p.db, `WHERE NOT pruned`)
	if err != nil || len(runs) == 0 {
		return err
	}
	slots, err := p.PlannedSlots(ctx)
	if err != nil {
		return err
	}
	horizon, since := stillCurrent, cooling{first, cooldowns}.since()
	for _, run := range runs {
		horizon, since = min(horizon, run.Revision), min(since, cooling{run.Date, run.Settings.Cooldowns}.since())
	}
	for _, slot := range slots {
		horizon, since = min(horizon, slot.Revision), min(since, cooling{slot.Date, slot.Cooldowns}.since())
	}
	if err := p.drain(ctx, pruneBlobs, `DELETE FROM history_blocks WHERE (day < ? OR until_revision <= ?)`, since.String(), horizon); err != nil {
		return err
	}
	if err := p.drain(ctx, pruneRows, `DELETE FROM company_parents WHERE until_revision <= ?`, horizon); err != nil {
		return err
	}
	return p.versions(ctx, horizon)
}

// versions deletes each version that another had replaced by the horizon. So the last one of a retired record
// stays, with a job's employer and a candidate's blocks, but it loses its text.
func (p *pruner) versions(ctx context.Context, horizon int64) error {
	const (
		page   = 500
		inPage = ` WHERE v.num >= ? AND v.num < ? AND v.until_revision <= ?`
	)
	for _, kind := range []struct{ ids, versions, before, blank, filled string }{{
		ids: jobTable.ids, versions: jobTable.versions, blank: `description = ''`, filled: `description <> ''`,
	}, {
		ids: candidateTable.ids, versions: candidateTable.versions,
		before: `INSERT INTO consents (num, consented_at, email) SELECT num, consented_at, email FROM candidate_versions v` + inPage +
			` AND consented_at IS NOT NULL ON DUPLICATE KEY UPDATE consents.num = consents.num`,
		blank:  `name = '', title = '', resume = '', occupations = '', industries = '', skills = ''`,
		filled: `CONCAT(name, title, resume, occupations, industries, skills) <> ''`,
	}} {
		last, err := lastNum(ctx, p.db, kind.ids)
		for first := uint32(0); err == nil && first <= last; first += page {
			// Under the revision lock, so that no consent is copied while its candidate is erased.
			err = p.revise(ctx, func(tx *sqlx.Tx, _ int64) (bool, error) {
				if kind.before != "" {
					if _, err := tx.ExecContext(ctx, kind.before, first, first+page, horizon); err != nil {
						return false, err
					}
				}
				_, err := p.count(ctx, tx, `DELETE v FROM `+kind.versions+` v JOIN `+kind.versions+
					` n ON n.num = v.num AND n.revision > v.revision AND n.revision <= ?`+inPage, horizon, first, first+page, horizon)
				if err == nil {
					_, err = tx.ExecContext(ctx, `UPDATE `+kind.versions+` v SET `+kind.blank+inPage+` AND `+kind.filled, first, first+page, horizon)
				}
				return false, err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
