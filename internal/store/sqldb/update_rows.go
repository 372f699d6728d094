package sqldb

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// RowUpdates gathers new values for some columns of some rows, and writes them by one statement. MySQL takes half as
// long over that as over an INSERT ... ON DUPLICATE KEY UPDATE of whole rows. The zero value is empty.
type RowUpdates struct {
	keys    []uint32
	columns []columnUpdate
}

// columnUpdate has a value for each of its keys.
type columnUpdate struct {
	name   string
	keys   []uint32
	values []any
}

// Set gives a row's column a value. All calls for one row must come together.
func (u *RowUpdates) Set(key uint32, column string, value any) {
	if len(u.keys) == 0 || u.keys[len(u.keys)-1] != key {
		u.keys = append(u.keys, key)
	}
	n := slices.IndexFunc(u.columns, func(c columnUpdate) bool { return c.name == column })
	if n < 0 {
		n, u.columns = len(u.columns), append(u.columns, columnUpdate{name: column})
	}
	c := &u.columns[n]
	c.keys, c.values = append(c.keys, key), append(c.values, value)
}

// Write updates those of a table's rows that meet a condition, and whose key column has one of the keys.
// It reports whether that changed a row for each key. There must be at least one.
func (u *RowUpdates) Write(ctx context.Context, db *DB, table, keyColumn string, where Statement) (bool, error) {
	var (
		assignments []string
		args        []any
	)
	for _, c := range u.columns {
		differs := func(value any) bool { return !reflect.DeepEqual(value, c.values[0]) }
		if len(c.keys) == len(u.keys) && !slices.ContainsFunc(c.values, differs) {
			assignments, args = append(assignments, c.name+" = ?"), append(args, c.values[0])
			continue
		}
		cases := strings.Repeat(" WHEN ? THEN ?", len(c.keys))
		assignments = append(assignments, fmt.Sprintf("%s = CASE %s%s ELSE %[1]s END", c.name, keyColumn, cases))
		for i, key := range c.keys {
			args = append(args, key, c.values[i])
		}
	}
	statement := fmt.Sprintf("UPDATE %s FORCE INDEX (PRIMARY) SET %s WHERE %s AND %s IN (?)",
		table, strings.Join(assignments, ", "), where.Text, keyColumn)
	rows, err := countChanges(ctx, db, statement, slices.Concat(args, where.Args, []any{u.keys})...)
	return rows == int64(len(u.keys)), err
}
