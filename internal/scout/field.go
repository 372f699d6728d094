package scout

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// FieldType says what a field holds, and so how it is read from a file, stored and shown.
type FieldType uint8

// The types of field. The comment on each names the Accessor that a built-in field of that type has.
// A declared field has OwnAt, whatever its type.
const (
	TypeID         FieldType = iota + 1 // TextAt: the id of the record itself
	TypeEmail                           // TextAt
	TypeLine                            // TextAt: a name or a title
	TypeLongText                        // TextAt: a resume or a description
	TypeURL                             // TextAt
	TypeKeywords                        // TextAt: what ParseKeywords reads
	TypeLocale                          // TextAt
	TypeCompanyID                       // TextAt
	TypeCompanyIDs                      // ListAt
	TypeLabels                          // ListAt
	TypePlaces                          // ListAt
	TypeTime                            // TimeAt: a date stands for the start of its day
	TypeConsent                         // TimeAt: like TypeTime, but never in the future
	TypeDeadline                        // TimeAt: a date stands for the end of its day
	TypeNumber                          // NumberAt
	TypeCount                           // CountAt
	TypePay                             // PayAt: an amount for a year
	TypeStatus                          // StatusAt for a candidate, ClosedAt for a job
	TypeChoice                          // TextAt: one of the field's Choices
	TypeLevel                           // OwnAt: one label that has a rank
	TypeNote                            // OwnAt: text for templates
)

// Choice is one of the few values that a field may have.
type Choice struct {
	Value string
	// Spellings are other ways to write it in a file, folded and separated by |.
	Spellings string
}

// Field describes one field of a record of type R, which is a Candidate or a Job.
type Field[R any] struct {
	// Name is the field's name in files, in JSON and in MySQL.
	Name string
	// Aliases are other names that a file may use, separated by spaces.
	Aliases string
	Type    FieldType
	At      Accessor[R]

	// Required fields must have a value in every record.
	Required bool
	// Max is the highest value of a number or a count. Units are the words that may follow one in a file.
	// For a long text, a Max above 0 replaces MaxTextLength.
	Max   int
	Units []string
	// Choices are the values of a TypeChoice.
	Choices []Choice
	// LimitsMail marks a field by which the record's owner can refuse mail, restrict it or send it elsewhere.
	LimitsMail bool
	// Pruned fields are emptied in the last version of a retired record, once no run needs that version.
	Pruned bool

	// The rest is set only in the fields of a Catalogue.

	// Subject is the name of the field that this column is about, as "industries" is for refused_industries. Role is
	// what the column does with it. Only declared fields, and those that can have a list of labels, have a Subject.
	Subject string
	Role    Role
	// Labels is the Subject's list of labels, or nil.
	Labels *Labels
	// Declared is the Subject's declaration, or nil.
	Declared *Declaration
}

// IsSet reports whether the record has a value for the field.
func (f *Field[R]) IsSet(record *R) bool { return f.At.IsSet(record) }

// Text returns the value of a field that holds text.
func (f *Field[R]) Text(record *R) string {
	if at, isOwn := f.At.(OwnAt[R]); isOwn {
		return strings.Join(at.Get(record), ", ")
	}
	return *f.At.(TextAt[R])(record)
}

// List returns the value of a field that holds a list. A declared level or number is a list of one.
func (f *Field[R]) List(record *R) []string {
	if at, isOwn := f.At.(OwnAt[R]); isOwn {
		return at.Get(record)
	}
	return *f.At.(ListAt[R])(record)
}

// SetList replaces the value of a field that holds a list.
func (f *Field[R]) SetList(record *R, items []string) {
	if at, isOwn := f.At.(OwnAt[R]); isOwn {
		at.Set(record, items...)
	} else {
		*f.At.(ListAt[R])(record) = items
	}
}

// Time returns the value of a field that holds a time.
func (f *Field[R]) Time(record *R) time.Time { return *f.At.(TimeAt[R])(record) }

// Number returns the value of a field that holds a number, a count or pay, or the rank of a level.
func (f *Field[R]) Number(record *R) Opt[float64] {
	switch at := f.At.(type) {
	case OwnAt[R]:
		if items := at.Get(record); len(items) > 0 {
			return f.NumberOf(items[0])
		}
		return Opt[float64]{}
	case CountAt[R]:
		return asFloat(*at(record))
	case PayAt[R]:
		return asFloat(*at(record))
	}
	return *f.At.(NumberAt[R])(record)
}

// NumberOf returns the number that an item of a declared level or number stands for.
func (f *Field[R]) NumberOf(item string) Opt[float64] {
	if f.Declared.Type == OwnLevel {
		return f.Labels.Rank(item)
	}
	n, err := strconv.ParseFloat(item, 64)
	return Opt[float64]{V: n, Valid: err == nil}
}

func asFloat[N int | int64](n Opt[N]) Opt[float64] {
	return Opt[float64]{V: float64(n.V), Valid: n.Valid}
}

// Fields are the fields of one kind of record, in the order in which they are shown.
type Fields[R any] []*Field[R]

// Named returns the field with a name. It panics if there is none, so it is only for names written in the code.
func (fields Fields[R]) Named(name string) *Field[R] {
	f := fields.Find(name)
	if f == nil {
		panic("the catalogue has no field " + name)
	}
	return f
}

// Find returns the field with a name, or nil.
func (fields Fields[R]) Find(name string) *Field[R] {
	if i := slices.IndexFunc(fields, func(f *Field[R]) bool { return f.Name == name }); i >= 0 {
		return fields[i]
	}
	return nil
}

// Where returns the fields that pass a test.
func (fields Fields[R]) Where(test func(*Field[R]) bool) Fields[R] {
	return slices.DeleteFunc(slices.Clone(fields), func(f *Field[R]) bool { return !test(f) })
}
