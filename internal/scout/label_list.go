package scout

import (
	"fmt"
	"slices"

	"scoutmail/internal/scout/place"
)

// Label is one entry of a field's list of labels. Both sides share the list of a field's name.
type Label struct {
	Field  string `json:"field"`
	Code   string `json:"code"`
	Name   string `json:"name,omitempty"`
	NameEN string `json:"name_en,omitempty"`
	// Parent is the code of the label above, if there is one.
	Parent string `json:"parent,omitempty"`
	// Rank orders the labels of a level.
	Rank Opt[float64] `json:"rank,omitzero"`
	// FormerNames still find the label, so that renaming it cannot undo a refusal that gave the old name.
	FormerNames []string `json:"former_names,omitempty"`
}

// NameIn returns the label's name in a language, or else in the other language, or else its code.
func (l *Label) NameIn(locale Locale) string { return inLocale(locale, l.Name, l.NameEN, l.Code) }

// Labels is the list of one field's labels. Records keep their labels as they were written, so every comparison goes
// through Key or Lineage. A nil list is valid, and knows no label.
type Labels struct {
	all []*Label
	// byText holds each code and name, folded and as written. It has nil for a name that could mean several labels.
	byText   map[string]*Label
	lineages map[*Label][]string
	// atlas is set only for locations.
	atlas *place.Atlas
}

// newLabels checks the labels of one field, and indexes them.
func newLabels(all []*Label) (*Labels, error) {
	l := &Labels{all: all, byText: map[string]*Label{}, lineages: map[*Label][]string{}}
	for _, label := range all {
		if l.byText[Fold(label.Code)] != nil {
			return nil, fmt.Errorf("two labels have the code %q", label.Code)
		}
		l.byText[Fold(label.Code)] = label
	}
	for _, label := range all {
		if err := l.addLineage(label); err != nil {
			return nil, err
		}
	}
	l.addNames(func(label *Label) []string { return []string{label.Name, label.NameEN} })
	l.addNames(func(label *Label) []string { return label.FormerNames })
	// Most records spell a label exactly as its list does, and these entries spare them the folding.
	for _, label := range all {
		for _, text := range []string{label.Code, label.Name, label.NameEN} {
			l.byText[text] = l.byText[Fold(text)]
		}
	}
	if all[0].Field == placesField {
		l.atlas = newAtlas(all)
	}
	return l, nil
}

// addLineage runs while byText holds only codes.
func (l *Labels) addLineage(label *Label) error {
	lineage := []string{Fold(label.Code)}
	for at := label; at.Parent != ""; at = l.byText[Fold(at.Parent)] {
		parent := Fold(at.Parent)
		switch {
		case l.byText[parent] == nil && at.hasBuiltInParent():
			l.lineages[label] = lineage
			return nil
		case l.byText[parent] == nil:
			return fmt.Errorf("the parent of %q is %q, which is not the code of a label", at.Code, at.Parent)
		case slices.Contains(lineage, parent):
			return fmt.Errorf("the parents form a cycle: %q is beneath itself", at.Parent)
		case len(lineage) == MaxLabelDepth:
			return fmt.Errorf("%q is more than %d levels deep, or its parents form a cycle", label.Code, MaxLabelDepth)
		}
		lineage = append(lineage, parent)
	}
	l.lineages[label] = lineage
	return nil
}

// addNames indexes the names that mean nothing yet. A name that several labels share means the one that is above the
// others, and otherwise none of them.
func (l *Labels) addNames(namesOf func(*Label) []string) {
	sharing := map[string][]*Label{}
	for _, label := range l.all {
		for _, name := range namesOf(label) {
			name = Fold(name)
			if _, taken := l.byText[name]; name != "" && !taken {
				sharing[name] = append(sharing[name], label)
			}
		}
	}
	for name, labels := range sharing {
		top := slices.MinFunc(labels, func(a, b *Label) int { return len(l.lineages[a]) - len(l.lineages[b]) })
		isElsewhere := func(label *Label) bool { return !slices.Contains(l.lineages[label], l.lineages[top][0]) }
		if l.byText[name] = top; slices.ContainsFunc(labels, isElsewhere) {
			l.byText[name] = nil
		}
	}
}

// All returns the labels in the order in which they were first imported.
func (l *Labels) All() []*Label {
	if l == nil {
		return nil
	}
	return l.all
}

// Find returns the label with a code or a name, or nil.
func (l *Labels) Find(text string) *Label {
	if l == nil {
		return nil
	}
	if label, found := l.byText[text]; found {
		return label
	}
	return l.byText[Fold(text)]
}

// IsAmbiguous reports whether a name belongs to several labels, so that only a code can tell them apart.
func (l *Labels) IsAmbiguous(text string) bool {
	if l == nil {
		return false
	}
	label, found := l.byText[Fold(text)]
	return found && label == nil
}

// Key returns the form in which a label compares: its folded code, or the folded text if it is not in the list.
func (l *Labels) Key(text string) string {
	if label := l.Find(text); label != nil {
		return l.lineages[label][0]
	}
	return Fold(text)
}

// Lineage returns the Key of a label, and then those of the labels above it, nearest first. A rule covers a value if
// the rule's Key is in the value's Lineage. The result must not be changed.
func (l *Labels) Lineage(text string) []string {
	if label := l.Find(text); label != nil {
		return l.lineages[label]
	}
	return []string{Fold(text)}
}

// Name returns a label's name in a language, or the text as it is if it is not in the list.
func (l *Labels) Name(text string, locale Locale) string {
	if label := l.Find(text); label != nil {
		return label.NameIn(locale)
	}
	return text
}

// Rank returns the rank of a level.
func (l *Labels) Rank(text string) Opt[float64] {
	if label := l.Find(text); label != nil {
		return label.Rank
	}
	return Opt[float64]{}
}
