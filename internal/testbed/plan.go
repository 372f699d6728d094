package testbed

import (
	"database/sql"
	"testing"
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
	db, err := sql.Open("mysql", dsn)
	must(t, err)
	defer db.Close()
	rows, err := db.Query(`EXPLAIN FORMAT=TRADITIONAL ` + statement)
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		var (
			other       sql.RawBytes
			table, kind sql.Null[string]
			count       sql.Null[int]
		)
		must(t, rows.Scan(&other, &other, &table, &other, &kind, &other, &other, &other, &other, &count, &other, &other))
		plan = append(plan, Access{table.V, kind.V == "ALL" || kind.V == "index", count.V})
	}
	must(t, rows.Err())
	return plan
}
