package records

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// entry is what one transaction knows of an id.
type entry[R any] struct {
	id  string
	num uint32 // 0 until the id has one
	// live reports that the id has a current version; before is that, or else the last one it had.
	live          bool
	before, after *R
	// textRevision and textDigest are those of before, for a candidate.
	textRevision int64
	textDigest   uint64
	// changed reports that the record needs a new version.
	changed bool
	// skipped reports that the row is not stored, because it is about someone who was forgotten.
	skipped bool
	// leavesChoices reports that the opt-outs and blocks of the old address do not follow the candidate.
	leavesChoices bool
}

// recordTable is what differs between storing candidates and jobs.
type recordTable[R any] struct {
	// IDs is the name of the table that numbers the ids, and Versions of the one that has the values.
	IDs, Versions string
	columns       columns[R]
	// load fills in before, for the entries whose versions a condition on v selects.
	load func(ctx context.Context, db *sqldb.DB, byNum map[uint32]*entry[R], where string, args ...any) error
	// skip, if not nil, marks the entries that must be skipped.
	skip func(ctx context.Context, db *sqldb.DB, entries []*entry[R]) error
	// insert writes the entries' new versions and makes them current.
	insert func(ctx context.Context, db *sqldb.DB, revision int64, entries []*entry[R]) error
}

// PrunedColumns returns the assignments that empty the fields which pruning removes from a version, and the
// condition that a version still has any of them.
func (t *recordTable[R]) PrunedColumns() (blank, filled string) {
	var assignments []string
	for _, c := range t.columns {
		if c.pruned {
			assignments = append(assignments, "`"+c.name+"` = "+c.blank)
		}
	}
	// <=> is the equality that also holds between two NULLs.
	allBlank := strings.ReplaceAll(strings.Join(assignments, " AND "), " = ", " <=> ")
	return strings.Join(assignments, ", "), "NOT (" + allBlank + ")"
}

func (t *recordTable[R]) patch(
	ctx context.Context, s *Store, mode imports.Mode, patches []scout.Patch[R],
) ([]scout.Outcome, error) {
	outcomes := make([]scout.Outcome, len(patches))
	for first := 0; first < len(patches); first += sqldb.BatchRows {
		batch := patches[first:min(first+sqldb.BatchRows, len(patches))]
		err := imports.ReviseIn(ctx, s.db, mode, func(db *sqldb.DB, next int64) (bool, error) {
			if err := mode.CheckCatalogue(ctx, db); err != nil {
				return false, err
			}
			entries, err := t.read(ctx, db, batch)
			if err != nil {
				return false, err
			}
			for i, patch := range batch {
				outcomes[first+i] = t.apply(entries[i], patch)
			}
			if t.skip != nil {
				if err := t.skip(ctx, db, entries); err != nil {
					return false, err
				}
			}
			for i, e := range entries {
				if e.skipped {
					outcomes[first+i] = scout.Outcome{Change: scout.Skipped}
				}
			}
			return t.write(ctx, db, next, entries)
		})
		if err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// read returns each patch's entry. Patches with one id share theirs.
func (t *recordTable[R]) read(ctx context.Context, db *sqldb.DB, patches []scout.Patch[R]) ([]*entry[R], error) {
	entries, ids := make([]*entry[R], len(patches)), make([]string, len(patches))
	byID, byNum := make(map[string]*entry[R], len(patches)), map[uint32]*entry[R]{}
	for i, patch := range patches {
		if byID[patch.ID] == nil {
			byID[patch.ID] = &entry[R]{id: patch.ID}
		}
		entries[i], ids[i] = byID[patch.ID], patch.ID
	}
	var live, retired []uint32
	err := sqldb.Each(ctx, db, func(found idRow) {
		e := byID[found.ID]
		e.num, e.live = found.Num, found.Live
		byNum[e.num] = e
		if e.live {
			live = append(live, e.num)
		} else {
			retired = append(retired, e.num)
		}
	}, `SELECT id, num, revision IS NOT NULL AS live FROM `+t.IDs+` WHERE id IN (?)`, ids)
	if err == nil && len(live) > 0 {
		err = t.load(ctx, db, byNum, `WHERE v.num IN (?) AND v.until_revision = ?`, live, sqldb.StillCurrent)
	}
	// A retired record comes back with its last values, so that a partial row cannot drop its blocks.
	if err == nil && len(retired) > 0 {
		err = t.load(ctx, db, byNum, `WHERE v.num IN (?) ORDER BY v.num, v.revision`, retired)
	}
	return entries, err
}

func (t *recordTable[R]) apply(e *entry[R], patch scout.Patch[R]) scout.Outcome {
	if patch.LiveOnly && !e.live {
		return scout.Outcome{Change: scout.Unchanged}
	}
	record := new(R)
	if base := cmp.Or(e.after, e.before); base != nil {
		*record = *base
	}
	if err := patch.Apply(record); err != nil {
		return scout.Outcome{Change: scout.Rejected, Err: err}
	}
	changed := !e.live || t.columns.differ(e.before, record)
	if patch.Defer == nil || !patch.Defer(e.before, record, e.live) {
		e.after, e.changed = record, changed
	}
	switch {
	case !e.live:
		return scout.Outcome{Change: scout.Added}
	case changed:
		return scout.Outcome{Change: scout.Updated}
	default:
		return scout.Outcome{Change: scout.Unchanged}
	}
}

// write stores the changed entries as new versions, and reports whether there were any.
func (t *recordTable[R]) write(ctx context.Context, db *sqldb.DB, revision int64, entries []*entry[R]) (bool, error) {
	last, err := LastNum(ctx, db, t.IDs)
	if err != nil {
		return false, err
	}
	var (
		changed  []*entry[R]
		replaced []uint32
	)
	for _, e := range entries {
		if !e.changed {
			continue
		}
		if e.live {
			replaced = append(replaced, e.num)
		} else if e.num == 0 {
			last++
			e.num = last
		}
		changed = append(changed, e)
	}
	slices.SortFunc(changed, func(a, b *entry[R]) int { return cmp.Compare(a.num, b.num) })
	if len(replaced) > 0 {
		err = endVersions(ctx, db, t.Versions, revision, replaced)
	}
	if err != nil {
		return false, err
	}
	return len(changed) > 0, t.insert(ctx, db, revision, slices.Compact(changed))
}

func endVersions(ctx context.Context, db *sqldb.DB, table string, revision int64, nums []uint32) error {
	return sqldb.ExecIn(ctx, db, `UPDATE `+table+` SET until_revision = ? WHERE num IN (?) AND until_revision = ?`,
		revision, nums, sqldb.StillCurrent)
}

// LastNum returns the highest number in a table of ids, or 0 if it is empty.
func LastNum(ctx context.Context, db *sqldb.DB, table string) (last uint32, err error) {
	err = sqlx.GetContext(ctx, db, &last, `SELECT COALESCE(MAX(num), 0) FROM `+table)
	return last, err
}
