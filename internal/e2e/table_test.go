package e2e

import (
	"database/sql"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
)

// table is an export or a view. Its first row is the header.
type table [][]string

func parseTable(t testing.TB, text string) table {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	return rows
}

func (s *site) exportTable(args ...string) table {
	s.t.Helper()
	return parseTable(s.t, s.ok(append([]string{"export"}, args...)...))
}

// view reads all of a view, as the platform's own site would.
func (s *site) view(name string) table {
	s.t.Helper()
	db, err := sql.Open("mysql", s.dsn)
	must(s.t, err)
	defer db.Close()
	rows, err := db.QueryContext(s.t.Context(), "SELECT * FROM "+name)
	must(s.t, err)
	defer rows.Close()
	header, err := rows.Columns()
	must(s.t, err)
	var body table
	for rows.Next() {
		row, cells := make([]string, len(header)), make([]any, len(header))
		for i := range row {
			cells[i] = &row[i]
		}
		must(s.t, rows.Scan(cells...))
		body = append(body, row)
	}
	must(s.t, rows.Err())
	slices.SortFunc(body, slices.Compare)
	return append(table{header}, body...)
}

// columns returns the named cells of each row, without the header.
func (rows table) columns(t testing.TB, names ...string) [][]string {
	t.Helper()
	picked := make([][]string, len(rows)-1)
	for _, name := range names {
		column := slices.Index(rows[0], name)
		if column < 0 {
			t.Fatalf("there is no column %s in %v", name, rows[0])
		}
		for i, row := range rows[1:] {
			picked[i] = append(picked[i], row[column])
		}
	}
	return picked
}

// where keeps the rows that have one of the values in a column.
func (rows table) where(column string, values ...string) table {
	return rows.filter(column, func(cell string) bool { return slices.Contains(values, cell) })
}

// without drops the rows that have one of the values in a column.
func (rows table) without(column string, values ...string) table {
	return rows.filter(column, func(cell string) bool { return !slices.Contains(values, cell) })
}

func (rows table) filter(column string, keep func(cell string) bool) table {
	kept, i := table{rows[0]}, slices.Index(rows[0], column)
	for _, row := range rows[1:] {
		if keep(row[i]) {
			kept = append(kept, row)
		}
	}
	return kept
}

func (rows table) empty() bool { return len(rows) == 1 }

func (rows table) csv() string {
	var text strings.Builder
	// Writing to a strings.Builder cannot fail.
	_ = csv.NewWriter(&text).WriteAll(rows)
	return text.String()
}
