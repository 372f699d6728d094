package synthetic

import (
	"math/rand/v2"
	"strconv"

	"scoutmail/internal/scout"
)

// The rules on own fields are loose on purpose. Strict ones would leave few pairs to score, and so hide their cost.

const (
	// A field of labels has this many groups, each with as many labels beneath it.
	labelGroups = 8
	levels      = 6
	highestOwn  = 100
)

// ownTypes is repeated over the fields of each side.
var ownTypes = []scout.OwnType{scout.OwnLabel, scout.OwnLevel, scout.OwnLabel, scout.OwnNumber}

// newCatalogue declares some fields: three in five on candidates, and the rest on jobs.
func newCatalogue(count int) *scout.Catalogue {
	var (
		fields []scout.Declaration
		labels []scout.Label
	)
	for i := range count {
		d := scout.Declaration{Name: "field" + strconv.Itoa(i), Of: scout.OfJob, Type: ownTypes[i%len(ownTypes)]}
		if 5*i < 3*count {
			d.Of = scout.OfCandidate
		}
		fields, labels = append(fields, d), append(labels, labelsOf(d)...)
	}
	catalogue, err := scout.NewCatalogue(fields, labels)
	if err != nil {
		panic(err)
	}
	return catalogue
}

func labelsOf(d scout.Declaration) (labels []scout.Label) {
	switch d.Type {
	case scout.OwnLevel:
		for rank := range levels {
			labels = append(labels, scout.Label{Field: d.Name, Code: level(rank), Rank: scout.Some(float64(rank))})
		}
	case scout.OwnLabel:
		for n := range labelGroups {
			labels = append(labels, scout.Label{Field: d.Name, Code: group(n)})
		}
		for n := range labelGroups * labelGroups {
			labels = append(labels, scout.Label{Field: d.Name, Code: leaf(n), Parent: group(n / labelGroups)})
		}
	}
	return labels
}

func level(rank int) string { return "level" + strconv.Itoa(rank) }
func group(n int) string    { return "group" + strconv.Itoa(n) }
func leaf(n int) string     { return "label" + strconv.Itoa(n) }

// fillOwn gives a record a value in nearly every own field. Half of the records also get rules or preferences in up
// to six columns.
func fillOwn[R any](r *rand.Rand, fields scout.Fields[R], record *R) {
	var rules scout.Fields[R]
	for _, f := range fields {
		switch {
		case f.Declared == nil:
		case f.Role == scout.Value:
			if chance(r, 0.98) {
				f.At.(scout.OwnAt[R]).Set(record, ownValue(r, f.Declared.Type)...)
			}
		case f.Role != scout.HasOne || f.Declared.Type == scout.OwnLabel:
			rules = append(rules, f)
		}
	}
	if len(rules) == 0 || chance(r, 0.5) {
		return
	}
	for range 2 + r.IntN(5) {
		f := oneOf(r, rules...)
		f.At.(scout.OwnAt[R]).Set(record, ownRule(r, f.Declared.Type, f.Role)...)
	}
}

func ownValue(r *rand.Rand, of scout.OwnType) []string {
	switch of {
	case scout.OwnLevel:
		// The lowest and the highest level are rare.
		return []string{level((r.IntN(2*levels-2) + r.IntN(2*levels-2) + 2) / 4)}
	case scout.OwnNumber:
		return []string{strconv.Itoa(r.IntN(highestOwn + 1))}
	}
	labels := []string{leaf(r.IntN(labelGroups * labelGroups))}
	if chance(r, 0.5) {
		labels = include(labels, leaf(r.IntN(labelGroups*labelGroups)))
	}
	return labels
}

func ownRule(r *rand.Rand, of scout.OwnType, role scout.Role) (items []string) {
	switch {
	case role == scout.HasOne:
		for _, n := range r.Perm(labelGroups)[1:] {
			items = append(items, group(n))
		}
		return items
	case of == scout.OwnLevel && role == scout.AtLeast:
		return []string{level(1)}
	case of == scout.OwnLevel && role == scout.AtMost:
		return []string{level(levels - 2)}
	case of == scout.OwnLevel && role == scout.HasNone:
		return []string{level(0)}
	case role == scout.AtLeast:
		return []string{strconv.Itoa(r.IntN(10))}
	case role == scout.AtMost:
		return []string{strconv.Itoa(highestOwn - r.IntN(10))}
	}
	return ownValue(r, of)
}
