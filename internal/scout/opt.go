package scout

// Opt is a value that may be missing, where zero would mean something else.
type Opt[T comparable] struct {
	V     T
	Valid bool
}

// Some returns an Opt that holds v.
func Some[T comparable](v T) Opt[T] { return Opt[T]{V: v, Valid: true} }

// Or returns the value, or fallback if there is none.
func (o Opt[T]) Or(fallback T) T {
	if o.Valid {
		return o.V
	}
	return fallback
}
