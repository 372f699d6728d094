// Package records stores the versions of candidates and jobs.
package records

import (
	"context"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/store/sqldb"
)

// Store is this part of the database.
type Store struct{ db *sqldb.DB }

// New returns the part on a pool or in a transaction.
func New(db *sqldb.DB) *Store { return &Store{db} }

// eachStruct reads each row of a query into a T, by its db tags. A slice argument stands for the list of an IN (?).
func eachStruct[T any](ctx context.Context, db *sqldb.DB, visit func(T), query string, args ...any) error {
	var row T
	return sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		if err := rows.StructScan(&row); err != nil {
			return err
		}
		visit(row)
		return nil
	}, query, args...)
}
