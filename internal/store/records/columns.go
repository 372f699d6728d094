package records

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// column is where one field of the catalogue is stored, in a table of versions.
type column[R any] struct {
	name   string
	pruned bool
	equal  func(a, b *R) bool
	// target returns what rows.Scan needs to read the column into a record. value returns what to write.
	target, value func(*R) any
	// blank is the SQL for no value.
	blank string
}

func columnOf[R any](f *scout.Field[R]) column[R] {
	c := column[R]{name: f.Name, pruned: f.Pruned, equal: f.At.Equal, blank: "NULL"}
	switch at := f.At.(type) {
	case scout.TextAt[R]:
		c.blank = "''"
		c.target, c.value = direct(at)
	case scout.ListAt[R]:
		c.blank = "''"
		c.target = func(r *R) any { return (*sqldb.ListColumn)(at(r)) }
		c.value = func(r *R) any { return sqldb.ListValue(*at(r)) }
	case scout.TimeAt[R]:
		c.target = func(r *R) any { return (*sqldb.TimeColumn)(at(r)) }
		c.value = func(r *R) any { return sqldb.TimeValue(*at(r)) }
	case scout.NumberAt[R]:
		c.target, c.value = nullable(at)
	case scout.CountAt[R]:
		c.target, c.value = nullable(at)
	case scout.PayAt[R]:
		c.target, c.value = nullable(at)
	case scout.StatusAt[R]:
		c.target, c.value = direct(at)
	case scout.ClosedAt[R]:
		c.name = "closed"
		c.target, c.value = direct(at)
	default:
		panic(fmt.Sprintf("field %s: a %T cannot be stored", f.Name, at))
	}
	return c
}

// direct binds a value that the driver reads and writes as it is.
func direct[R, V any](at func(*R) *V) (target, value func(*R) any) {
	target = func(r *R) any { return at(r) }
	value = func(r *R) any { return *at(r) }
	return target, value
}

// nullable binds a value that is NULL when it is missing.
func nullable[R any, N comparable](at scout.OptAt[R, N]) (target, value func(*R) any) {
	target = func(r *R) any { return sqldb.OptColumn(at(r)) }
	value = func(r *R) any { return sqldb.OptValue(*at(r)) }
	return target, value
}

// columns gives a statement both its column names and its values, so the two cannot get out of order.
type columns[R any] []column[R]

// columnsOf returns the columns of the fields, less those of some types. The id is always left out, because it is
// not stored with the versions.
func columnsOf[R any](fields scout.Fields[R], without ...scout.FieldType) (found columns[R]) {
	for _, f := range fields {
		if f.Type != scout.TypeID && !slices.Contains(without, f.Type) {
			found = append(found, columnOf(f))
		}
	}
	return found
}

// names lists the columns for a statement, each after a prefix such as "v.".
func (cs columns[R]) names(prefix string) string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = prefix + "`" + c.name + "`"
	}
	return strings.Join(names, ", ")
}

// targets returns the arguments of rows.Scan: first those given, and then the record's.
func (cs columns[R]) targets(record *R, first ...any) []any {
	targets := slices.Grow(first, len(cs))
	for _, c := range cs {
		targets = append(targets, c.target(record))
	}
	return targets
}

// values returns a row to insert: first the values given, and then the record's.
func (cs columns[R]) values(record *R, first ...any) []any {
	values := slices.Grow(first, len(cs))
	for _, c := range cs {
		values = append(values, c.value(record))
	}
	return values
}

// differ reports whether two records would be stored differently.
func (cs columns[R]) differ(a, b *R) bool {
	return slices.ContainsFunc(cs, func(c column[R]) bool { return !c.equal(a, b) })
}

// eachVersion runs a query whose targets all point into scanned, and visits a copy of scanned for each row.
// The targets are built once for the query, which keeps large reads fast.
func eachVersion[V any](
	ctx context.Context, db *sqldb.DB, query sqldb.Statement, scanned *V, targets []any, visit func(*V),
) error {
	return sqldb.EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		visit(new(*scanned))
		return nil
	}, query.Text, query.Args...)
}
