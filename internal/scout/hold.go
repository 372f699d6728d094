package scout

import "time"

// HoldKind is the kind of row whose rejection caused a hold.
type HoldKind string

// A hold ends when a row of its own kind corrects it, or when an operator lifts it.
const (
	HoldCandidate HoldKind = "candidates"
	HoldOptOut    HoldKind = "optouts"
	HoldExclusion HoldKind = "exclusions"
	// HoldUnknown was stored without its cause, so no row can correct it.
	HoldUnknown HoldKind = "unknown"
)

// Hold stops all mail to someone whose row was rejected, because that row may have carried a refusal.
type Hold struct {
	Seq int64 `db:"seq" json:"-"`
	Subject
	Kind HoldKind `db:"kind" json:"kind"`
	// Awaits is what a correction must give. For a candidate it is names of fields, joined by spaces. For an
	// opt-out it is the reason, and for an exclusion the id of a job or company, if the row showed one.
	Awaits string `db:"awaits" json:"awaits,omitempty"`
	// Cause is the importer's message about the row.
	Cause string    `db:"cause" json:"cause"`
	At    time.Time `db:"at" json:"at"`
}
