package retention

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
)

// runTables hold a run's results. Each has the number of its rows that one statement deletes.
var runTables = map[string]int{
	"run_parts": pruneBlobs, "partial_shortlists": pruneBlobs, "shortlists": pruneRows, "audiences": pruneRows,
}

// hasRows selects the runs that have rows in a table.
func hasRows(table string) string {
	return `EXISTS (SELECT 1 FROM ` + table + ` WHERE run_id = runs.id)`
}

// deleteRunData deletes the results of the runs that are marked as pruned.
func (p *pruner) deleteRunData(ctx context.Context) error {
	for table, limit := range runTables {
		ids, err := sqldb.Select[scout.RunID](ctx, p.db, `SELECT id FROM runs WHERE pruned AND `+hasRows(table))
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := p.deleteAll(ctx, limit, `DELETE FROM `+table+` WHERE run_id = ?`, id); err != nil {
				return err
			}
		}
	}
	revisions, err := sqldb.Select[int64](ctx, p.db, `SELECT DISTINCT text_revision FROM keyword_sets`)
	if err != nil {
		return err
	}
	// A running match may still use any text revision's sets. A term's section 0 goes first, so that what an
	// interruption leaves of it is no answer.
	const unused = `DELETE FROM keyword_sets WHERE text_revision = ? AND NOT EXISTS (
		SELECT 1 FROM runs r WHERE r.state = 'running' OR NOT r.pruned AND r.text_revision = ?)
		ORDER BY term, section`
	for _, revision := range revisions {
		if err := p.deleteAll(ctx, keywordPage, unused, revision, revision); err != nil {
			return err
		}
	}
	return nil
}

// deleteRunSummaries deletes the counts and timings of the runs before first, except those that a kept run is
// compared with.
func (p *pruner) deleteRunSummaries(ctx context.Context, first scout.Date) error {
	kept, err := runs.New(p.db).KeptRuns(ctx)
	if err != nil {
		return err
	}
	compared := []scout.RunID{0}
	for _, run := range kept {
		before, err := runs.New(p.db).RunsBefore(ctx, run.ID, scout.RecentRuns)
		if err != nil {
			return err
		}
		for _, run := range before {
			compared = append(compared, run.ID)
		}
	}
	// A run that was marked only just now may still have results, which could not be found without it.
	query := `SELECT id FROM runs WHERE pruned AND date < ? AND id NOT IN (?)`
	for table := range runTables {
		query += ` AND NOT ` + hasRows(table)
	}
	ids, err := sqldb.Select[scout.RunID](ctx, p.db, query, first.String(), compared)
	if err != nil {
		return err
	}
	for _, id := range ids {
		for _, rows := range []string{`run_steps WHERE run_id = ?`, `dead_jobs WHERE run_id = ?`, `runs WHERE id = ?`} {
			if err := p.deleteAll(ctx, pruneRows, `DELETE FROM `+rows, id); err != nil {
				return err
			}
		}
	}
	return nil
}
