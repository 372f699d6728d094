package records

import (
	"context"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// undoPage is how many numbers share a transaction of an undo.
const undoPage = 2000

// touchedRecord is a record that an import wrote or retired.
type touchedRecord struct {
	Num uint32 `db:"num"`
	ID  string `db:"id"`
	// Earlier is the revision of its last version before the import, or 0 if it had none.
	Earlier int64 `db:"earlier"`
	// WasLive reports that the import ended that version. Otherwise the import added the record, or brought it back.
	WasLive bool `db:"was_live"`
}

// touched lists the import's records in a page of numbers, but for the forgotten.
func (t *recordTable[R]) touched(ctx context.Context, tx *sqldb.DB, u *undoer, first uint32) ([]touchedRecord, error) {
	remembered := `TRUE`
	if t.IDs == CandidateTable.IDs {
		remembered = `NOT EXISTS (SELECT 1 FROM erasures WHERE candidate = r.num)`
	}
	return sqldb.Select[touchedRecord](ctx, tx, `SELECT r.num, r.id, COALESCE(e.revision, 0) AS earlier,
			COALESCE(e.until_revision, 0)`+u.ofImport()+` AS was_live
		FROM (SELECT num, MIN(IF(revision`+u.ofImport()+`, revision, until_revision)) AS revision FROM `+t.Versions+`
			WHERE num >= ? AND num < ? AND (revision`+u.ofImport()+` OR until_revision`+u.ofImport()+`)
			GROUP BY num) hit
		STRAIGHT_JOIN `+t.IDs+` r ON r.num = hit.num
		LEFT JOIN `+t.Versions+` e ON e.num = hit.num
			AND e.revision = (SELECT MAX(m.revision) FROM `+t.Versions+` m
				WHERE m.num = hit.num AND m.revision < hit.revision)
		WHERE `+remembered+` ORDER BY r.num`, first, first+undoPage)
}

// earlierVersions reads the versions that the records had before the import.
func (t *recordTable[R]) earlierVersions(
	ctx context.Context, db *sqldb.DB, records []touchedRecord,
) (map[uint32]*entry[R], error) {
	byNum, numsAt := map[uint32]*entry[R]{}, map[int64][]uint32{}
	for _, r := range records {
		if byNum[r.Num] = new(entry[R]); r.Earlier > 0 {
			numsAt[r.Earlier] = append(numsAt[r.Earlier], r.Num)
		}
	}
	for revision, nums := range numsAt {
		if err := t.load(ctx, db, byNum, `WHERE v.num IN (?) AND v.revision = ?`, nums, revision); err != nil {
			return nil, err
		}
	}
	return byNum, nil
}

// recordUndo undoes an import of jobs or candidates.
type recordUndo[R any] struct {
	*undoer
	table        *recordTable[R]
	keepRefusals func(restored, current *R) bool
	// prepare, if not nil, sees the entries before they are written.
	prepare func(context.Context, *sqldb.DB, []*entry[R]) error
}

func (u recordUndo[R]) run(ctx context.Context) error {
	last, err := LastNum(ctx, u.store.db, u.table.IDs)
	for first := uint32(0); err == nil && first <= last; first += undoPage {
		err = u.step(ctx, func(ctx context.Context, tx *sqldb.DB, next int64) (Undone, error) {
			return u.page(ctx, tx, next, first)
		})
	}
	return err
}

func (u recordUndo[R]) page(ctx context.Context, tx *sqldb.DB, next int64, first uint32) (done Undone, err error) {
	t := u.table
	records, err := t.touched(ctx, tx, u.undoer, first)
	if err != nil || len(records) == 0 {
		return done, err
	}
	earlier, err := t.earlierVersions(ctx, tx, records)
	if err != nil {
		return done, err
	}
	patches := make([]scout.Patch[R], len(records))
	for i, r := range records {
		// A record that is to be retired gets its earlier values too, since it may come back with them.
		patches[i] = scout.Patch[R]{ID: r.ID, LiveOnly: !r.WasLive, Apply: func(record *R) error {
			if before := earlier[r.Num].before; before != nil {
				*record = u.restored(before, record, &done)
			}
			return nil
		}}
	}
	entries, err := t.read(ctx, tx, patches)
	if err != nil {
		return done, err
	}
	for i, patch := range patches {
		t.apply(entries[i], patch)
	}
	if u.prepare != nil {
		if err := u.prepare(ctx, tx, entries); err != nil {
			return done, err
		}
	}
	var retired []uint32
	for i, e := range entries {
		// One who cannot go back to a forgotten address must not stay at the one that the import gave.
		if e.live && (e.skipped || !records[i].WasLive) {
			retired = append(retired, e.num)
		} else if e.changed {
			done.Restored++
		}
	}
	if _, err := t.write(ctx, tx, next, entries); err != nil || len(retired) == 0 {
		return done, err
	}
	done.Retired = len(retired)
	return done, retire(ctx, tx, t.IDs, t.Versions, next, retired)
}

func (u recordUndo[R]) restored(before, current *R, done *Undone) R {
	kept := *before
	if u.keepRefusals(&kept, current) {
		done.Refusals++
	}
	if u.order.DropRefusals {
		return *before
	}
	return kept
}
