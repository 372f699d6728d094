package records

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/catalogues"
	"scoutmail/internal/store/companies"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// ErrCannotUndo reports an import that cannot be undone, or not yet.
var ErrCannotUndo = errors.New("cannot undo")

// Undo is an order to undo an import.
type Undo struct {
	Import int64
	By     audit.Staff
	// DropRefusals also takes back the withdrawals, blocks and closings that the import carried.
	DropRefusals bool
}

// Undone counts what an undo did.
type Undone struct {
	Restored int `json:"restored"`
	Retired  int `json:"retired"`
	// Refusals counts the records in which the import carried a refusal, which is kept unless the order drops it.
	Refusals int `json:"refusals"`
}

func (u *Undone) add(more Undone) {
	u.Restored += more.Restored
	u.Retired += more.Retired
	u.Refusals += more.Refusals
}

// undoer is one undo at work.
type undoer struct {
	store *Store
	order Undo
	entry imports.Import
	done  Undone
}

// UndoImport gives records the values that they had before an import, as new versions. It commits a few thousand
// at a time, and after an interruption the same order finishes it. A repeat changes nothing.
func (s *Store) UndoImport(ctx context.Context, order Undo) (Undone, error) {
	u := &undoer{store: s, order: order}
	if err := u.begin(ctx); err != nil || u.finished() {
		return Undone{}, err
	}
	var err error
	switch {
	case u.entry.FirstRevision == 0:
	case u.entry.Kind == CandidateTable.IDs:
		err = u.candidates(ctx)
	case u.entry.Kind == JobTable.IDs:
		err = recordUndo[scout.Job]{u, &JobTable, (*scout.Job).KeepRefusals, nil}.run(ctx)
	case u.entry.Kind == catalogues.FieldsKind, u.entry.Kind == catalogues.LabelsKind:
		err = u.catalogue(ctx)
	default:
		err = u.step(ctx, u.companies)
	}
	if err == nil {
		err = sqldb.ExecIn(ctx, s.db, `UPDATE imports SET state = ? WHERE id = ?`, imports.Undone, order.Import)
	}
	return u.done, err
}

// finished reports that nothing is left to do. The refusals that an earlier undo kept can still be dropped.
func (u *undoer) finished() bool {
	return u.entry.State == imports.Undone && !u.order.DropRefusals
}

// begin marks the import under the revision lock, so that if it is still running it writes no more.
func (u *undoer) begin(ctx context.Context) error {
	return u.store.db.Revise(ctx, func(tx *sqldb.DB, next int64) (_ bool, err error) {
		if u.entry, err = imports.ByID(ctx, tx, u.order.Import); err != nil || u.finished() {
			return false, err
		}
		if err := u.check(ctx, tx); err != nil {
			return false, err
		}
		object := fmt.Sprintf("import %d of %s", u.entry.ID, u.entry.Kind)
		if u.order.DropRefusals {
			object += ", with its refusals"
		}
		if err := audit.Add(ctx, tx, u.order.By, "undo-import", scout.Subject{}, object); err != nil {
			return false, err
		}
		return false, sqldb.ExecIn(ctx, tx, `UPDATE imports SET state = ?, undone_revision = ? WHERE id = ?`,
			imports.Undoing, next, u.entry.ID)
	})
}

// check returns what stands in the way of the undo.
func (u *undoer) check(ctx context.Context, tx *sqldb.DB) error {
	entry, err := imports.ByID(ctx, tx, u.order.Import)
	if err == nil && !slices.Contains(imports.UndoableKinds, entry.Kind) {
		return fmt.Errorf("%w import %d: %s are never removed", ErrCannotUndo, entry.ID, entry.Kind)
	}
	if err != nil || entry.FirstRevision == 0 {
		return err
	}
	if entry.Pruned {
		return fmt.Errorf("%w import %d: the versions that it replaced have been pruned; import a good input instead",
			ErrCannotUndo, entry.ID)
	}
	later, err := sqldb.Select[int64](ctx, tx, `SELECT id FROM imports
		WHERE kind = ? AND last_revision > ? AND state <> ? ORDER BY last_revision DESC LIMIT 1`,
		entry.Kind, entry.LastRevision, imports.Undone)
	if err != nil {
		return err
	}
	if len(later) > 0 {
		return fmt.Errorf("%w import %d: import %d has changed %s since; undo that one first",
			ErrCannotUndo, entry.ID, later[0], entry.Kind)
	}
	if entry.State != imports.Undone {
		return nil
	}
	// Going over it again would bring back the values of an earlier import that has been undone since.
	earlier, err := sqldb.Select[int64](ctx, tx, `SELECT id FROM imports
		WHERE kind = ? AND last_revision BETWEEN 1 AND ? AND undone_revision > ?`,
		entry.Kind, entry.LastRevision-1, entry.LastRevision)
	if err == nil && len(earlier) > 0 {
		err = fmt.Errorf("%w import %d again: import %d has been undone since", ErrCannotUndo, entry.ID, earlier[0])
	}
	return err
}

// step runs one transaction of the undo. It checks again, since a prune or an import may have begun meanwhile.
func (u *undoer) step(ctx context.Context, work func(context.Context, *sqldb.DB, int64) (Undone, error)) error {
	var done Undone
	err := u.store.db.Revise(ctx, func(tx *sqldb.DB, next int64) (_ bool, err error) {
		if err := u.check(ctx, tx); err != nil {
			return false, err
		}
		done, err = work(ctx, tx, next)
		return done.Restored+done.Retired > 0, err
	})
	if err == nil {
		u.done.add(done)
	}
	return err
}

// ofImport follows a column of revisions, and selects those that the import wrote.
func (u *undoer) ofImport() string {
	return fmt.Sprintf(` IN (SELECT revision FROM import_revisions WHERE import_id = %d)`, u.entry.ID)
}

// companies undoes an import of companies.
func (u *undoer) companies(ctx context.Context, tx *sqldb.DB, next int64) (Undone, error) {
	done, err := u.parents(ctx, tx, next)
	if err != nil {
		return done, err
	}
	before, err := companies.FormerTerms(ctx, tx, `until_revision`+u.ofImport())
	if err != nil {
		return done, err
	}
	changed, err := companies.EditTerms(ctx, tx, next, func(terms map[string]scout.CompanyTerms) {
		for id, restored := range before {
			kept := restored
			if kept.KeepRefusals(terms[id]) {
				done.Refusals++
			}
			if terms[id] = kept; u.order.DropRefusals {
				terms[id] = restored
			}
		}
	})
	done.Restored += len(changed)
	return done, err
}

func (u *undoer) parents(ctx context.Context, tx *sqldb.DB, next int64) (done Undone, err error) {
	before, err := companies.Parents(ctx, tx, u.entry.FirstRevision-1)
	if err != nil {
		return done, err
	}
	tree, err := companies.Parents(ctx, tx, next)
	if err != nil {
		return done, err
	}
	touched, err := sqldb.Select[string](ctx, tx, `SELECT DISTINCT company_id FROM company_parents
		WHERE revision`+u.ofImport()+` OR until_revision`+u.ofImport()+` ORDER BY company_id`)
	if err != nil {
		return done, err
	}
	changed, gained := tree.Restore(before, touched, u.order.DropRefusals)
	done = Undone{Restored: len(changed), Refusals: gained}
	if len(changed) == 0 {
		return done, nil
	}
	return done, companies.WriteParents(ctx, tx, next, changed)
}
