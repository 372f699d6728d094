package scout

import (
	"slices"
	"time"
)

// Accessor reaches one field's value in a record. It is OwnAt or a function type in this file, so code that needs
// the value itself switches on the type once, and then calls the function for each record.
type Accessor[R any] interface {
	// IsSet reports whether the record has a value.
	IsSet(record *R) bool
	// Equal reports whether two records have the same value.
	Equal(a, b *R) bool
	// Copy gives one record the value of another.
	Copy(to, from *R)
}

// The accessors. Each returns a pointer to the value in a record.
type (
	TextAt[R any]   func(*R) *string
	ListAt[R any]   func(*R) *[]string
	TimeAt[R any]   func(*R) *time.Time
	StatusAt[R any] func(*R) *Status
	ClosedAt[R any] func(*R) *bool

	OptAt[R any, N comparable] func(*R) *Opt[N]
	NumberAt[R any]            = OptAt[R, float64]
	CountAt[R any]             = OptAt[R, int]
	PayAt[R any]               = OptAt[R, int64]
)

func (at TextAt[R]) IsSet(record *R) bool { return *at(record) != "" }
func (at TextAt[R]) Equal(a, b *R) bool   { return *at(a) == *at(b) }
func (at TextAt[R]) Copy(to, from *R)     { *at(to) = *at(from) }

func (at ListAt[R]) IsSet(record *R) bool { return len(*at(record)) > 0 }
func (at ListAt[R]) Equal(a, b *R) bool   { return slices.Equal(*at(a), *at(b)) }
func (at ListAt[R]) Copy(to, from *R)     { *at(to) = *at(from) }

func (at TimeAt[R]) IsSet(record *R) bool { return !at(record).IsZero() }
func (at TimeAt[R]) Copy(to, from *R)     { *at(to) = *at(from) }

// Equal compares times as they are stored, which is to the nearest microsecond.
func (at TimeAt[R]) Equal(a, b *R) bool {
	return at(a).Round(time.Microsecond).Equal(at(b).Round(time.Microsecond))
}

func (at OptAt[R, N]) IsSet(record *R) bool { return at(record).Valid }
func (at OptAt[R, N]) Copy(to, from *R)     { *at(to) = *at(from) }

func (at OptAt[R, N]) Equal(a, b *R) bool {
	return *at(a) == *at(b) || !at.IsSet(a) && !at.IsSet(b)
}

func (at StatusAt[R]) IsSet(*R) bool      { return true }
func (at StatusAt[R]) Equal(a, b *R) bool { return *at(a) == *at(b) }
func (at StatusAt[R]) Copy(to, from *R)   { *at(to) = *at(from) }

func (at ClosedAt[R]) IsSet(*R) bool      { return true }
func (at ClosedAt[R]) Equal(a, b *R) bool { return *at(a) == *at(b) }
func (at ClosedAt[R]) Copy(to, from *R)   { *at(to) = *at(from) }
