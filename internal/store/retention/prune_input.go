package retention

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// deleteInput deletes the history and the versions that no kept or future run or slot can read.
func (p *pruner) deleteInput(ctx context.Context, today, first scout.Date, keep Limits) error {
	if err := p.deleteAll(ctx, pruneRows, `DELETE FROM import_problems
		WHERE import_id <= (SELECT MAX(id) FROM imports WHERE started_at < ?)`, first.String()); err != nil {
		return err
	}
	kept, err := runs.Query(ctx, p.db, `WHERE NOT pruned`)
	if err != nil || len(kept) == 0 {
		return err
	}
	slots, err := ledger.New(p.db).PlannedSlots(ctx)
	if err != nil {
		return err
	}
	paced, err := p.pacedSince(ctx, today, keep.Pacing)
	if err != nil {
		return err
	}
	// oldest is the earliest revision that is still read, and since the earliest day of history.
	oldest, since := sqldb.StillCurrent, min(keep.Cooldowns.Since(first), paced)
	for _, run := range kept {
		oldest, since = min(oldest, run.Revision), min(since, run.Settings.Cooldowns.Since(run.Date))
	}
	for _, slot := range slots {
		oldest, since = min(oldest, slot.Revision), min(since, slot.Cooldowns.Since(slot.Date))
	}
	if err := p.markImports(ctx, oldest); err != nil {
		return err
	}
	if err := history.New(p.db).NotePruning(ctx, since); err != nil {
		return err
	}
	const blocks = `DELETE FROM history_blocks WHERE (day < ? OR until_revision <= ?)`
	if err := p.deleteAll(ctx, pruneBlobs, blocks, since.String(), oldest); err != nil {
		return err
	}
	const parents = `DELETE FROM company_parents WHERE until_revision <= ?`
	if err := p.deleteAll(ctx, pruneRows, parents, oldest); err != nil {
		return err
	}
	if err := p.deleteCatalogues(ctx, oldest); err != nil {
		return err
	}
	for _, table := range versionTables() {
		if err := p.deleteVersions(ctx, table, oldest); err != nil {
			return err
		}
	}
	return p.deleteImports(ctx, first, oldest)
}

// pacedSince returns the first day that pacing reads, in either arm of a running experiment.
func (p *pruner) pacedSince(ctx context.Context, today scout.Date, pacing scout.Pacing) (scout.Date, error) {
	running, err := experiments.New(p.db).Running(ctx)
	if running != nil {
		return min(pacing.Since(today), running.Changes.Pacing.Since(today)), nil
	}
	return pacing.Since(today), err
}

// deleteCatalogues deletes the fields and labels that a later version had replaced by the oldest revision.
func (p *pruner) deleteCatalogues(ctx context.Context, oldest int64) error {
	var inForce int64
	const latest = `SELECT COALESCE(MAX(revision), 0) FROM catalogues WHERE revision <= ?`
	if err := p.db.GetContext(ctx, &inForce, latest, oldest); err != nil {
		return err
	}
	return p.deleteAll(ctx, pruneBlobs, `DELETE FROM catalogues WHERE revision < ?`, inForce)
}

// markImports marks the imports that can no longer be undone, before their versions go.
func (p *pruner) markImports(ctx context.Context, oldest int64) error {
	// Under the revision lock, so that no step of an undo is under way.
	return p.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
		const mark = `UPDATE imports SET pruned = TRUE WHERE first_revision BETWEEN 1 AND ?`
		return false, sqldb.ExecIn(ctx, tx, mark, oldest)
	})
}

// deleteImports deletes the log's entries before first that no undo can use.
func (p *pruner) deleteImports(ctx context.Context, first scout.Date, oldest int64) error {
	const old = `started_at < ? AND last_revision <= ?`
	if err := p.deleteAll(ctx, pruneRows, `DELETE FROM import_revisions
		WHERE import_id IN (SELECT id FROM imports WHERE `+old+`)`, first.String(), oldest); err != nil {
		return err
	}
	return p.deleteAll(ctx, pruneRows, `DELETE FROM imports WHERE `+old, first.String(), oldest)
}

// versionPage is how many records' versions one transaction prunes.
const versionPage = 500

// endedInPage takes a range of record numbers and a revision, and selects the versions v that had ended by then.
const endedInPage = ` WHERE v.num >= ? AND v.num < ? AND v.until_revision <= ?`

// versionTable is how the versions of one kind of record are pruned.
type versionTable struct {
	ids, versions string
	// copyKept copies what must outlive the versions that endedInPage selects.
	copyKept string
	// blank and filled are what PrunedColumns returns.
	blank, filled string
}

func versionTables() []versionTable {
	jobs := versionTable{ids: records.JobTable.IDs, versions: records.JobTable.Versions}
	jobs.blank, jobs.filled = records.JobTable.PrunedColumns()
	jobs.copyKept = records.KeepHeadings(endedInPage)

	candidates := versionTable{ids: records.CandidateTable.IDs, versions: records.CandidateTable.Versions}
	candidates.blank, candidates.filled = records.CandidateTable.PrunedColumns()
	candidates.copyKept = `INSERT INTO consents (num, consented_at, email)
		SELECT num, consented_at, email FROM candidate_versions v` + endedInPage + `
		AND consented_at IS NOT NULL AND revision NOT IN ` + imports.UndoneRevisions + `
		ON DUPLICATE KEY UPDATE consents.num = consents.num`
	return []versionTable{jobs, candidates}
}

// deleteVersions deletes each version that another had replaced by the oldest revision. So the last one of a retired
// record stays, with a job's employer and a candidate's blocks, but it loses its text.
func (p *pruner) deleteVersions(ctx context.Context, table versionTable, oldest int64) error {
	last, err := records.LastNum(ctx, p.db, table.ids)
	for first := uint32(0); err == nil && first <= last; first += versionPage {
		// Under the revision lock, so that no consent is copied while its candidate is erased.
		err = p.db.Revise(ctx, func(tx *sqldb.DB, _ int64) (bool, error) {
			return false, p.deleteVersionPage(ctx, tx, table, first, oldest)
		})
	}
	return err
}

func (p *pruner) deleteVersionPage(
	ctx context.Context, tx *sqldb.DB, t versionTable, first uint32, oldest int64,
) error {
	end := first + versionPage
	if _, err := tx.ExecContext(ctx, t.copyKept, first, end, oldest); err != nil {
		return err
	}
	replaced := `DELETE v FROM ` + t.versions + ` v JOIN ` + t.versions + ` n
		ON n.num = v.num AND n.revision > v.revision AND n.revision <= ?` + endedInPage
	if _, err := p.deleteOnce(ctx, tx, replaced, oldest, first, end, oldest); err != nil {
		return err
	}
	blank := `UPDATE ` + t.versions + ` v SET ` + t.blank + endedInPage + ` AND ` + t.filled
	if _, err := tx.ExecContext(ctx, blank, first, end, oldest); err != nil || t.ids != records.CandidateTable.IDs {
		return err
	}
	return records.DropPrunedNames(ctx, tx, first, end)
}
