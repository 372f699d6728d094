// Package ledger stores slots, their mails and the decisions behind them.
package ledger

import "scoutmail/internal/store/sqldb"

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }
