package history

import (
	"context"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/records"
	"scoutmail/internal/store/sqldb"
)

// Buffer is a good number of pairs for a Loader to gather: 64 MB of them.
const Buffer = 8_000_000

// Loader imports mail history of any length and order in bounded memory.
type Loader struct {
	store            *Store
	mode             imports.Mode
	candidates, jobs records.Numbering
	days             map[scout.Date][]scout.Pair
	buffered, limit  int
}

// LoadHistory returns a loader that writes whenever it has gathered buffer pairs.
func (s *Store) LoadHistory(mode imports.Mode, buffer int) *Loader {
	return &Loader{
		store: s, mode: mode, limit: buffer, days: map[scout.Date][]scout.Pair{},
		candidates: records.Numbering{Table: records.CandidateTable.IDs},
		jobs:       records.Numbering{Table: records.JobTable.IDs},
	}
}

// Add takes a batch of mails. If that fills the buffer, it returns what Flush does.
func (l *Loader) Add(ctx context.Context, sent []scout.PastMail) (added, known int, err error) {
	candidateIDs, jobIDs := make([]string, len(sent)), make([]string, len(sent))
	for i, s := range sent {
		candidateIDs[i], jobIDs[i] = s.CandidateID, s.JobID
	}
	candidates, err := l.candidates.Numbers(ctx, records.New(l.store.db), l.mode, candidateIDs)
	if err != nil {
		return 0, 0, err
	}
	jobs, err := l.jobs.Numbers(ctx, records.New(l.store.db), l.mode, jobIDs)
	if err != nil {
		return 0, 0, err
	}
	for i, s := range sent {
		l.days[s.Day] = append(l.days[s.Day], scout.Pair{Job: jobs[i], Candidate: candidates[i]})
	}
	if l.buffered += len(sent); l.buffered < l.limit {
		return 0, 0, nil
	}
	return l.Flush(ctx)
}

// Flush writes what has been gathered, and counts the mails that were new and that were known.
func (l *Loader) Flush(ctx context.Context) (added, known int, err error) {
	for _, day := range slices.Sorted(maps.Keys(l.days)) {
		pairs := l.days[day]
		slices.SortFunc(pairs, scout.Pair.Compare)
		fresh, err := l.store.withoutImported(ctx, day, slices.Compact(pairs))
		if err != nil {
			return added, known, err
		}
		if l.mode == imports.Write {
			for _, block := range inBlocks(fresh) {
				if err := l.store.appendImported(ctx, day, block); err != nil {
					return added, known, err
				}
			}
		}
		added += len(fresh)
		known += len(pairs) - len(fresh)
		l.buffered -= len(pairs)
		delete(l.days, day)
	}
	return added, known, nil
}

const importedOnDay = ` FROM history_blocks FORCE INDEX (by_day)
	WHERE day = ? AND slot_id IS NULL AND until_revision = ?`

// withoutImported removes from sorted pairs those that the day's imported blocks hold, a block at a time.
func (s *Store) withoutImported(ctx context.Context, day scout.Date, pairs []scout.Pair) ([]scout.Pair, error) {
	known := make([]bool, len(pairs))
	err := sqldb.EachRow(ctx, s.db, func(rows *sqlx.Rows) error {
		var stored StoredPairs
		if err := rows.StructScan(&stored); err != nil {
			return err
		}
		block, err := stored.Pairs()
		i := 0
		for pair := range UnpackPairs(block) {
			for i < len(pairs) && pairs[i].Compare(pair) < 0 {
				i++
			}
			if i < len(pairs) && pairs[i] == pair {
				known[i] = true
			}
		}
		return err
	}, `SELECT format, pairs`+importedOnDay, day.String(), sqldb.StillCurrent)
	fresh := pairs[:0]
	for i, pair := range pairs {
		if !known[i] {
			fresh = append(fresh, pair)
		}
	}
	return fresh, err
}

// appendImported adds a block to a day. It merges that with its section's small block, if there is one, so that blocks
// stay few however often a little is added. Earlier runs still read the small one, so it is replaced and not edited.
func (s *Store) appendImported(ctx context.Context, day scout.Date, pairs []scout.Pair) error {
	type smallBlock struct {
		ID int64 `db:"id"`
		StoredPairs
	}
	return s.db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
		// A pair takes at least a byte, so a full block is never small.
		small, err := sqldb.Select[smallBlock](ctx, tx,
			`SELECT id, format, pairs`+importedOnDay+` AND section = ? AND LENGTH(pairs) < ? LIMIT 1`,
			day.String(), sqldb.StillCurrent, sectionOf(pairs), blockPairs)
		if err != nil {
			return false, err
		}
		merged := slices.Clone(pairs)
		for _, block := range small {
			packed, err := block.Pairs()
			if err != nil {
				return false, err
			}
			merged = slices.AppendSeq(merged, UnpackPairs(packed))
			const replace = `UPDATE history_blocks SET until_revision = ? WHERE id = ?`
			if _, err := tx.ExecContext(ctx, replace, next, block.ID); err != nil {
				return false, err
			}
		}
		if err := countImported(ctx, tx, day, pairs); err != nil {
			return false, err
		}
		return true, Insert(ctx, tx, next, day, scout.Opt[int64]{}, merged)
	})
}
