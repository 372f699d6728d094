package retention

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// input deletes the history and the versions that no kept run or slot can see, nor any that may yet start.
func (p *pruner) input(ctx context.Context, first scout.Date, cooldowns scout.Cooldowns) error {
	runs, err := runs.Query(ctx, p.db, `WHERE NOT pruned`)
	if err != nil || len(runs) == 0 {
		return err
	}
	slots, err := ledger.New(p.db).PlannedSlots(ctx)
	if err != nil {
		return err
	}
	horizon, since := sqldb.StillCurrent, cooldowns.Since(first)
	for _, run := range runs {
		horizon, since = min(horizon, run.Revision), min(since, run.Settings.Cooldowns.Since(run.Date))
	}
	for _, slot := range slots {
		horizon, since = min(horizon, slot.Revision), min(since, slot.Cooldowns.Since(slot.Date))
	}
	if err := p.markImports(ctx, horizon); err != nil {
		return err
	}
	if err := p.drain(ctx, pruneBlobs, `DELETE FROM history_blocks WHERE (day < ? OR until_revision <= ?)`, since.String(), horizon); err != nil {
		return err
	}
	if err := p.drain(ctx, pruneRows, `DELETE FROM company_parents WHERE until_revision <= ?`, horizon); err != nil {
		return err
	}
	if err := p.versions(ctx, horizon); err != nil {
		return err
	}
	return p.imports(ctx, first, horizon)
}

// markImports marks those that can no longer be undone, before their versions go.
func (p *pruner) markImports(ctx context.Context, horizon int64) error {
	// Under the revision lock, so that no step of an undo is under way.
	return p.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
		return false, sqldb.ExecIn(ctx, tx, `UPDATE imports SET pruned = TRUE WHERE first_revision BETWEEN 1 AND ?`, horizon)
	})
}

// imports deletes the entries before first that no undo can use.
func (p *pruner) imports(ctx context.Context, first scout.Date, horizon int64) error {
	const old = `started_at < ? AND last_revision <= ?`
	if err := p.drain(ctx, pruneRows, `DELETE FROM import_revisions
		WHERE import_id IN (SELECT id FROM imports WHERE `+old+`)`, first.String(), horizon); err != nil {
		return err
	}
	return p.drain(ctx, pruneRows, `DELETE FROM imports WHERE `+old, first.String(), horizon)
}

// versions deletes each version that another had replaced by the horizon. So the last one of a retired record
// stays, with a job's employer and a candidate's blocks, but it loses its text.
func (p *pruner) versions(ctx context.Context, horizon int64) error {
	const (
		page   = 500
		inPage = ` WHERE v.num >= ? AND v.num < ? AND v.until_revision <= ?`
	)
	for _, kind := range []struct{ ids, versions, before, blank, filled string }{{
		ids: records.JobTable.Ids, versions: records.JobTable.Versions, blank: `description = ''`, filled: `description <> ''`,
		before: records.KeepHeadings(inPage),
	}, {
		ids: records.CandidateTable.Ids, versions: records.CandidateTable.Versions,
		before: `INSERT INTO consents (num, consented_at, email) SELECT num, consented_at, email FROM candidate_versions v` + inPage +
			` AND consented_at IS NOT NULL AND revision NOT IN ` + imports.UndoneRevisions + `
			ON DUPLICATE KEY UPDATE consents.num = consents.num`,
		blank:  `name = '', title = '', resume = '', occupations = '', industries = '', skills = ''`,
		filled: `CONCAT(name, title, resume, occupations, industries, skills) <> ''`,
	}} {
		last, err := records.LastNum(ctx, p.db, kind.ids)
		for first := uint32(0); err == nil && first <= last; first += page {
			// Under the revision lock, so that no consent is copied while its candidate is erased.
			err = p.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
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
