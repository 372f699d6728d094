// Package results stores what people did about their mail, and the totals that are counted from it.
package results

import "scoutmail/internal/store/sqldb"

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }
