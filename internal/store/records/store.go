// Package records stores the versions of candidates and jobs.
package records

import (
	"scoutmail/internal/store/sqldb"
)

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }
