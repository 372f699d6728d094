// Package forgotten keeps keyed hashes of the ids and addresses of people who were forgotten.
//
// Code that writes an id, an address or a candidate's number checks it here first, under the same lock as the write.
// Otherwise an import, a plan or an old opt-out link could store a forgotten person again.
package forgotten

import "scoutmail/internal/store/sqldb"

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }
