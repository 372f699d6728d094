package scout

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// CheckValue reports an own value that its field's type cannot hold. The error does not repeat the value.
func (f *Field[R]) CheckValue(record *R) error {
	at, isOwn := f.At.(OwnAt[R])
	if !isOwn || f.Type == TypeNote {
		return nil
	}
	items := at.Get(record)
	if len(items) > 1 && f.Type != TypeLabels {
		return errors.New("expected one value, not a list")
	}
	for _, item := range items {
		switch f.Declared.Type {
		case OwnLevel:
			if !f.NumberOf(item).Valid {
				return errors.New("the level is not in the field's list of labels")
			}
		case OwnNumber:
			n := f.NumberOf(item)
			if !n.Valid || NumberText(n.V) != item || math.IsInf(n.V, 0) || math.IsNaN(n.V) {
				return errors.New("the value is not a number")
			}
		default:
			if strings.Contains(item, "\n") || len([]rune(item)) > MaxLabelLength {
				return errors.New("the text is too long for a label")
			}
		}
	}
	return nil
}

// Harm is what a change of the catalogue would do to the stored records. Each entry is a sentence with a count.
type Harm struct {
	// Misfits are values that their field could no longer hold.
	Misfits []string
	// Losses are rules that would stop holding, and labels that would lose their meaning.
	Losses []string
	// Warnings are refusals that stay as they were, but are not in a new list of labels.
	Warnings []string
}

// CatalogueChange finds the Harm of a change. It must be shown every live record.
type CatalogueChange struct {
	before     *Catalogue
	candidates []fieldChange[Candidate]
	jobs       []fieldChange[Job]

	misfits, losses, warnings map[finding]int
	// refused has the labels that some record refuses, and left those that some record's value would no longer be
	// beneath.
	refused, left map[labelKey]int
}

// fieldChange is a column before and after a change. It is nil on the side that lacks it.
type fieldChange[R any] struct{ before, after *Field[R] }

type finding struct{ records, column, problem string }

type labelKey struct{ field, key string }

// NewCatalogueChange prepares to check the change from one catalogue to another.
func NewCatalogueChange(before, after *Catalogue) *CatalogueChange {
	return &CatalogueChange{
		before:     before,
		candidates: fieldChanges(before.Candidates, after.Candidates), jobs: fieldChanges(before.Jobs, after.Jobs),
		misfits: map[finding]int{}, losses: map[finding]int{}, warnings: map[finding]int{},
		refused: map[labelKey]int{}, left: map[labelKey]int{},
	}
}

func fieldChanges[R any](before, after Fields[R]) (changes []fieldChange[R]) {
	for _, f := range before {
		if f.Subject != "" {
			changes = append(changes, fieldChange[R]{f, after.Find(f.Name)})
		}
	}
	// A new column may find values too, since removing a field leaves them in the records.
	for _, f := range after {
		if before.Find(f.Name) == nil {
			changes = append(changes, fieldChange[R]{nil, f})
		}
	}
	return changes
}

// AddCandidate checks a stored candidate.
func (c *CatalogueChange) AddCandidate(record *Candidate) {
	addRecord(c, "candidates", c.candidates, record)
}

// AddJob checks a stored job.
func (c *CatalogueChange) AddJob(record *Job) { addRecord(c, "jobs", c.jobs, record) }

func addRecord[R any](c *CatalogueChange, records string, changes []fieldChange[R], record *R) {
	for _, change := range changes {
		before, after := change.before, change.after
		if after == nil {
			if before.LimitsMail && before.IsSet(record) {
				c.losses[finding{records, before.Name, "the rule would no longer apply"}]++
			}
			continue
		}
		if !after.IsSet(record) {
			continue
		}
		if err := after.CheckValue(record); err != nil && (before == nil || before.CheckValue(record) == nil) {
			c.misfits[finding{records, after.Name, err.Error()}]++
		} else if before != nil && after.Role != Prefers {
			addLabels(c, records, change, after.List(record))
		}
	}
}

func addLabels[R any](c *CatalogueChange, records string, change fieldChange[R], items []string) {
	before, after, f := change.before.Labels, change.after.Labels, change.after
	var lost, unlisted bool
	for _, item := range items {
		was, is := before.Find(item), after.Find(item)
		switch {
		case was == nil:
			unlisted = unlisted || f.Role == HasNone && before == nil && after != nil && is == nil
		case is == nil || after.Key(item) != before.Key(item):
			lost = true
		case f.Role == HasNone:
			c.refused[labelKey{f.Subject, before.Key(item)}]++
		case f.Role == Value:
			for _, above := range before.Lineage(item) {
				if !slices.Contains(after.Lineage(item), above) {
					c.left[labelKey{f.Subject, above}]++
				}
			}
		}
	}
	if lost {
		c.losses[finding{records, f.Name, "a label would be removed, or its name would no longer mean it"}]++
	}
	if unlisted {
		c.warnings[finding{records, f.Name, "a label is not in the list, so it only covers its own spelling"}]++
	}
}

// Harm returns what the records have shown.
func (c *CatalogueChange) Harm() Harm {
	harm := Harm{Misfits: sentences(c.misfits), Losses: sentences(c.losses), Warnings: sentences(c.warnings)}
	for label, values := range c.left {
		if refusals := c.refused[label]; refusals > 0 {
			code := c.before.Labels(label.field).Find(label.key).Code
			harm.Losses = append(harm.Losses, fmt.Sprintf(
				"%s: %d values would no longer be beneath %q, which %d records refuse",
				label.field, values, code, refusals))
		}
	}
	slices.Sort(harm.Losses)
	return harm
}

func sentences(counts map[finding]int) (all []string) {
	for found, count := range counts {
		all = append(all, fmt.Sprintf("%s in %d of the %s: %s", found.column, count, found.records, found.problem))
	}
	slices.Sort(all)
	return all
}

// maxFormerNames bounds what a label that is often renamed carries along.
const maxFormerNames = 20

// Succeed gives a label the names of its earlier version as former names.
func (l *Label) Succeed(earlier *Label) {
	l.FormerNames = nil
	for _, name := range slices.Concat([]string{earlier.Name, earlier.NameEN}, earlier.FormerNames) {
		isKnown := name == "" || name == l.Name || name == l.NameEN || slices.Contains(l.FormerNames, name)
		if !isKnown && len(l.FormerNames) < maxFormerNames {
			l.FormerNames = append(l.FormerNames, name)
		}
	}
}

// WithCode returns the label with a code, or nil. Unlike Find, it is not misled by a name that has become a code.
func (l *Labels) WithCode(code string) *Label {
	if label := l.Find(code); label != nil && Fold(label.Code) == Fold(code) {
		return label
	}
	return nil
}
