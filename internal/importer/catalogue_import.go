package importer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"scoutmail/internal/scout"
)

// ErrInUse reports a change of fields or labels that the stored records depend on.
var ErrInUse = errors.New("nothing was changed, because stored records depend on what is there")

// maxCatalogueRows bounds an input of fields or labels, which is read whole.
const maxCatalogueRows = 2 * scout.MaxLabels

// catalogueImport imports fields or labels. Rows depend on each other, as a label does on a parent that may come
// later, so the whole input is read first and then stored in one step.
type catalogueImport[R any] struct {
	schema *schema[R]
	// stored is a copy of the stored entries, which the import changes.
	stored []R
	// key identifies the entry that a row changes.
	key func(*R) string
	// finish checks an entry, of which a row may give only a part. stored is nil for a new one.
	finish func(entry, stored *R) error
	// rejectConflicts rejects the changes that do not go with the other entries. It may count on those that stay.
	rejectConflicts func(staying []R, changes []*entryChange[R])
	catalogueOf     func([]R) (*scout.Catalogue, error)
}

// entryChange is a row, and the entry that it asks for.
type entryChange[R any] struct {
	row    *row[R]
	stored *R
	wanted R
}

// inForce returns the entry as the import will leave it, or nil if there will be none.
func (c *entryChange[R]) inForce() *R {
	if c.row.fault != nil {
		return c.stored
	}
	return &c.wanted
}

func (k catalogueImport[R]) load(ctx context.Context, s *session) error {
	batches, rows, err := k.read(ctx, s)
	if err != nil {
		return err
	}
	changes, others := k.changesOf(rows)
	staying := others
	if s.Replace {
		staying = nil
	}
	k.rejectConflicts(staying, changes)
	for _, b := range batches {
		if err := report(s, k.schema, b); err != nil {
			return err
		}
	}
	if s.Replace && s.summary.Rejected > 0 {
		return fmt.Errorf("%w, added or updated: --replace needs an input with no rejected row", ErrRefused)
	}
	for _, change := range changes {
		countChange(&s.summary, change)
	}
	s.summary.Retired = len(others) - len(staying)
	if s.summary.Added+s.summary.Updated+s.summary.Retired == 0 {
		return nil
	}
	if err = k.store(ctx, s, k.entriesAfter(changes, s.Replace)); err != nil {
		s.summary.withhold(s.summary.Added, s.summary.Updated)
		s.summary.Retired = 0
	}
	return err
}

func (k catalogueImport[R]) read(ctx context.Context, s *session) (batches []batch[R], rows []*row[R], err error) {
	err = eachBatch(ctx, s.source, s.Options, k.schema, func(b batch[R]) error {
		batches, rows = append(batches, b), append(rows, b.rows...)
		if len(rows) > maxCatalogueRows {
			return fmt.Errorf("there can be at most %d fields and %d labels", scout.MaxOwnFields, scout.MaxLabels)
		}
		return nil
	})
	return batches, rows, err
}

// changesOf applies each row to its stored entry. It also returns the stored entries that no row is about.
func (k catalogueImport[R]) changesOf(rows []*row[R]) (changes []*entryChange[R], others []R) {
	for _, r := range validRows(rows) {
		r.ids = []string{k.key(&r.values)}
	}
	markDuplicates(firstRows{}, rows)
	untouched := make(map[string]*R, len(k.stored))
	for i := range k.stored {
		untouched[k.key(&k.stored[i])] = &k.stored[i]
	}
	for _, r := range validRows(rows) {
		change := &entryChange[R]{row: r, stored: untouched[r.ids[0]]}
		delete(untouched, r.ids[0])
		if change.stored != nil {
			change.wanted = *change.stored
		}
		k.schema.copyGiven(r, &change.wanted)
		r.fault = k.finish(&change.wanted, change.stored)
		changes = append(changes, change)
	}
	others = slices.DeleteFunc(slices.Clone(k.stored), func(entry R) bool { return untouched[k.key(&entry)] == nil })
	return changes, others
}

func countChange[R any](summary *Summary, change *entryChange[R]) {
	switch {
	case change.row.fault != nil:
	case change.stored == nil:
		summary.Added++
	case reflect.DeepEqual(change.stored, &change.wanted):
		summary.Unchanged++
	default:
		summary.Updated++
	}
}

// entriesAfter returns the entries that the import leaves. Pages show fields in this order, so stored entries keep
// their places unless a complete input gives new ones.
func (k catalogueImport[R]) entriesAfter(changes []*entryChange[R], complete bool) (entries []R) {
	for _, change := range changes {
		switch {
		case change.row.fault != nil:
		case complete || change.stored == nil:
			entries = append(entries, change.wanted)
		default:
			*change.stored = change.wanted
		}
	}
	if complete {
		return entries
	}
	return append(k.stored, entries...)
}

// store replaces the catalogue, if the records can bear it.
func (k catalogueImport[R]) store(ctx context.Context, s *session, entries []R) error {
	catalogue, err := k.catalogueOf(entries)
	if err != nil {
		return err
	}
	check, err := s.db.Records.CheckCatalogue(ctx, s.catalogue, catalogue)
	if err != nil {
		return err
	}
	if err := s.judgeHarm(ctx, check.Harm); err != nil {
		return err
	}
	return check.Apply(ctx, s.mode)
}

// judgeHarm refuses a catalogue that stored values do not fit, and one that would undo rules unless that is forced.
func (s *session) judgeHarm(ctx context.Context, harm scout.Harm) error {
	if len(harm.Misfits) > 0 {
		doubt := "stored values would not fit their type: " + strings.Join(harm.Misfits, "; ")
		s.doubts = append(s.doubts, doubt)
		return fmt.Errorf("%w: %s. Change or empty those values first", ErrInUse, doubt)
	}
	if len(harm.Losses) > 0 {
		doubt := strings.Join(harm.Losses, "; ")
		accepted, err := s.noteDoubt(ctx, doubt)
		if err != nil {
			return err
		}
		if !accepted {
			return fmt.Errorf("%w: %s. Change those records first or, to widen who is mailed, add --force",
				ErrInUse, doubt)
		}
	}
	s.summary.Warnings = slices.Concat(harm.Losses, harm.Warnings)
	return nil
}
