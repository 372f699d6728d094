// Package history stores who was mailed which job on which day, packed by job.
package history

import "scoutmail/internal/store/sqldb"

// The tables that hold blocks. Each slot of a shadow trial is a block, and counts as an imported one does.
const (
	realTable  = "history_blocks"
	trialTable = "shadow_slots"
)

// Store is the mail history as one ledger sees it.
type Store struct {
	db     *sqldb.DB
	tables []string
}

// New returns the real history, on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db, []string{realTable}} }

// WithTrial returns the real history together with the shadow trial's.
func WithTrial(db *sqldb.DB) *Store { return &Store{db, []string{realTable, trialTable}} }
