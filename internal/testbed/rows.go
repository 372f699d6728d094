package testbed

import (
	"testing"

	"github.com/jmoiron/sqlx"
)

// Rows returns what a query selects, whatever its columns are.
func Rows(t testing.TB, db sqlx.Queryer, query string) (all [][]any) {
	t.Helper()
	rows, err := db.Queryx(query)
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		row, err := rows.SliceScan()
		must(t, err)
		all = append(all, row)
	}
	must(t, rows.Err())
	return all
}
