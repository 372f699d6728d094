package testbed

import (
	"database/sql"
	"testing"

	"github.com/jmoiron/sqlx"
)

// Access is how MySQL plans to read one table.
type Access struct {
	Table string
	// Scan reports that it reads the whole table, or a whole index of it.
	Scan bool
	Rows int
}

// Explain returns MySQL's plan for a statement.
func Explain(t testing.TB, dsn, statement string) (plan []Access) {
	t.Helper()
	db, err := sqlx.Open("mysql", dsn)
	must(t, err)
	defer db.Close()
	var rows []struct {
		Table sql.Null[string] `db:"table"`
		Type  sql.Null[string] `db:"type"`
		Rows  sql.Null[int]    `db:"rows"`
	}
	// Unsafe skips the other columns.
	must(t, db.Unsafe().Select(&rows, `EXPLAIN FORMAT=TRADITIONAL `+statement))
	for _, row := range rows {
		scan := row.Type.V == "ALL" || row.Type.V == "index"
		plan = append(plan, Access{Table: row.Table.V, Scan: scan, Rows: row.Rows.V})
	}
	return plan
}
