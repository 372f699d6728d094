package scout

// Patch is one row's change to the record with an id.
type Patch[R any] struct {
	ID string
	// LiveOnly leaves an id that is new or retired as it is.
	LiveOnly bool
	// Apply changes the stored record, or a zero one if the id is new. It must replace lists, not edit
	// them, and may be called again. An error rejects the row.
	Apply func(record *R) error
	// Defer, if not nil, sees what Apply accepted, and returns true to leave the record as it is. The outcome is
	// then the one that the row would have had. stored is nil for a new id. Like Apply, it may be called again.
	Defer func(stored, wanted *R, live bool) bool
}

// Change says what a row did to what is stored.
type Change uint8

// What a row can do.
const (
	Unchanged Change = iota
	Added
	Updated
	Rejected
	// Skipped is a row about someone who was forgotten.
	Skipped
)

// Outcome is the result of one Patch.
type Outcome struct {
	Change Change
	// Err is what Apply returned.
	Err error
}
