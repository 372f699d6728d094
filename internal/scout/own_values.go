package scout

import (
	"slices"
	"strconv"
	"strings"
)

// OwnValue is what a record has in one column that the platform declared. Numbers are kept as NumberText writes them,
// so a value keeps its meaning if the field's type changes.
type OwnValue struct {
	Column string
	Items  []string
}

// OwnValues are a record's own columns that are not empty, in order of name. Copies of a record share them, so they
// are never changed in place.
type OwnValues []OwnValue

func (v OwnValues) search(column string) (int, bool) {
	return slices.BinarySearchFunc(v, column, func(value OwnValue, column string) int {
		return strings.Compare(value.Column, column)
	})
}

// Get returns the items in a column.
func (v OwnValues) Get(column string) []string {
	if i, found := v.search(column); found {
		return v[i].Items
	}
	return nil
}

// With returns the values with a column replaced. No items remove the column.
func (v OwnValues) With(column string, items ...string) OwnValues {
	i, found := v.search(column)
	switch {
	case found && slices.Equal(v[i].Items, items), !found && len(items) == 0:
		return v
	case len(items) == 0:
		return slices.Concat(v[:i], v[i+1:])
	case found:
		return slices.Concat(v[:i], OwnValues{{column, items}}, v[i+1:])
	}
	return slices.Concat(v[:i], OwnValues{{column, items}}, v[i:])
}

// Equal reports whether two records have the same values.
func (v OwnValues) Equal(other OwnValues) bool {
	return slices.EqualFunc(v, other, func(a, b OwnValue) bool {
		return a.Column == b.Column && slices.Equal(a.Items, b.Items)
	})
}

// NumberText writes a number in the one form that own values have, so equal numbers are equal as labels too.
func NumberText(n float64) string {
	if n == 0 {
		return "0"
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// OwnAt is the Accessor of a column that the platform declared.
type OwnAt[R any] struct {
	Column string
	In     func(*R) *OwnValues
}

// Get returns the column's items.
func (at OwnAt[R]) Get(record *R) []string { return at.In(record).Get(at.Column) }

// Set replaces the column's items.
func (at OwnAt[R]) Set(record *R, items ...string) {
	*at.In(record) = at.In(record).With(at.Column, items...)
}

func (at OwnAt[R]) IsSet(record *R) bool { return len(at.Get(record)) > 0 }
func (at OwnAt[R]) Equal(a, b *R) bool   { return slices.Equal(at.Get(a), at.Get(b)) }
func (at OwnAt[R]) Copy(to, from *R)     { at.Set(to, at.Get(from)...) }
