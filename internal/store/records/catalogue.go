package records

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/catalogues"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/sqldb"
)

// CatalogueCheck is what a change of the catalogue would do to the live records.
type CatalogueCheck struct {
	scout.Harm
	db            *sqldb.DB
	before, after *scout.Catalogue
	change        *scout.CatalogueChange
	// checked is a revision up to which change has seen every record.
	checked int64
}

// CheckCatalogue reads all live records. That is slow, so it takes no lock, and Apply reads what has changed since.
func (s *Store) CheckCatalogue(ctx context.Context, before, after *scout.Catalogue) (*CatalogueCheck, error) {
	revision, err := s.db.Revision(ctx)
	if err != nil {
		return nil, err
	}
	k := &CatalogueCheck{db: s.db, before: before, after: after, change: scout.NewCatalogueChange(before, after)}
	err = k.addRecords(ctx, s.db)
	k.Harm, k.checked = k.change.Harm(), revision
	return k, err
}

// addRecords shows the change the live records that are newer than the checked revision.
func (k *CatalogueCheck) addRecords(ctx context.Context, db *sqldb.DB) error {
	addCandidate := func(c *scout.CandidateVersion) { k.change.AddCandidate(&c.Candidate) }
	const candidates = currentCandidateVersions + `WHERE c.revision > ?`
	if err := eachCandidate(ctx, db, shortCandidateColumns, addCandidate, candidates, k.checked); err != nil {
		return err
	}
	addJob := func(j *jobRow) { k.change.AddJob(&j.Job) }
	return eachJob(ctx, db, jobColumns, addJob, latestJobVersions+`WHERE j.revision > ?`, k.checked)
}

// Apply stores the new catalogue. It returns imports.ErrOvertaken if it would now do more harm than the check found.
func (k *CatalogueCheck) Apply(ctx context.Context, mode imports.Mode) error {
	return catalogues.New(k.db).Replace(ctx, mode, k.before, k.after, func(tx *sqldb.DB) error {
		if err := k.addRecords(ctx, tx); err != nil {
			return err
		}
		if now := k.change.Harm(); !slices.Equal(now.Misfits, k.Misfits) || !slices.Equal(now.Losses, k.Losses) {
			return imports.ErrOvertaken
		}
		return nil
	})
}

// catalogue undoes an import of fields or labels, unless records have come to depend on it.
func (u *undoer) catalogue(ctx context.Context) error {
	stored := catalogues.New(u.store.db)
	earlier, err := stored.At(ctx, u.entry.FirstRevision-1)
	if err != nil {
		return err
	}
	current, err := stored.Current(ctx)
	if err != nil {
		return err
	}
	declarations, labels := earlier.Declarations, current.LabelRows
	if u.entry.Kind == catalogues.LabelsKind {
		declarations, labels = current.Declarations, slices.Clone(earlier.LabelRows)
		for i, label := range labels {
			if later := current.Labels(label.Field).WithCode(label.Code); later != nil {
				labels[i].Succeed(later)
			}
		}
	}
	restored, err := scout.NewCatalogue(declarations, labels)
	if err != nil {
		return err
	}
	check, err := u.store.CheckCatalogue(ctx, current, restored)
	switch {
	case err != nil:
		return err
	case len(check.Misfits) > 0:
		return u.refuse(ctx, check.Misfits, "change those values first")
	case len(check.Losses) > 0 && !u.order.DropRefusals:
		return u.refuse(ctx, check.Losses, "change those records first, or add --drop-refusals")
	}
	u.done.Restored = u.entry.Added + u.entry.Updated + u.entry.Retired
	return check.Apply(ctx, imports.Write)
}

// refuse puts the import's entry back as it was before the undo began, and returns the causes.
func (u *undoer) refuse(ctx context.Context, causes []string, advice string) error {
	const query = `UPDATE imports SET state = ?, undone_revision = 0 WHERE id = ?`
	if _, err := u.store.db.ExecContext(ctx, query, u.entry.State, u.entry.ID); err != nil {
		return err
	}
	return fmt.Errorf("%w import %d: %s; %s", ErrCannotUndo, u.entry.ID, strings.Join(causes, "; "), advice)
}
