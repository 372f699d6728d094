package records

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/catalogues"
	"scoutmail/internal/store/imports"
)

// HarmOf returns what a change of the catalogue would do to the live records. It reads them all, and takes no lock.
func (s *Store) HarmOf(ctx context.Context, before, after *scout.Catalogue) (scout.Harm, error) {
	change := scout.NewCatalogueChange(before, after)
	if err := s.EachCandidate(ctx, change.AddCandidate); err != nil {
		return scout.Harm{}, err
	}
	err := s.EachJob(ctx, change.AddJob)
	return change.Harm(), err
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
	harm, err := u.store.HarmOf(ctx, current, restored)
	switch {
	case err != nil:
		return err
	case len(harm.Misfits) > 0:
		return u.refuse(ctx, harm.Misfits, "change those values first")
	case len(harm.Losses) > 0 && !u.order.DropRefusals:
		return u.refuse(ctx, harm.Losses, "change those records first, or add --drop-refusals")
	}
	u.done.Restored = u.entry.Added + u.entry.Updated + u.entry.Retired
	return stored.Replace(ctx, imports.Write, current, restored)
}

// refuse puts the import's entry back as it was before the undo began, and returns the causes.
func (u *undoer) refuse(ctx context.Context, causes []string, advice string) error {
	const query = `UPDATE imports SET state = ?, undone_revision = 0 WHERE id = ?`
	if _, err := u.store.db.ExecContext(ctx, query, u.entry.State, u.entry.ID); err != nil {
		return err
	}
	return fmt.Errorf("%w import %d: %s; %s", ErrCannotUndo, u.entry.ID, strings.Join(causes, "; "), advice)
}
