package sqldb

import (
	"context"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"
)

// InForce returns the condition that nothing has replaced or lifted the row of this alias.
func InForce(row string) string { return fmt.Sprint(row, ".until_revision = ", StillCurrent) }

// BatchRows is how many records one transaction writes. It bounds how long the revision lock is held.
const BatchRows = 4000

// ListPage is how many rows are read at a time, so that a slow reader holds no query open.
const ListPage = 5000

// EachInOrder visits the rows of a query in the order of their column seq, which seqOf returns. It reads a page
// at a time. The query must end in a WHERE clause.
func EachInOrder[R any](ctx context.Context, db *DB, query Statement, seqOf func(R) int64, visit func(R) error) error {
	var last int64
	for {
		args := append(slices.Clone(query.Args), last, ListPage)
		page, err := Select[R](ctx, db, query.Text+` AND seq > ? ORDER BY seq LIMIT ?`, args...)
		if err != nil {
			return err
		}
		for _, row := range page {
			if err := visit(row); err != nil {
				return err
			}
		}
		if len(page) < ListPage {
			return nil
		}
		last = seqOf(page[len(page)-1])
	}
}

// NoMatch equals no id or address. SQL forbids an empty list in IN (?), so lists that may be empty include it.
const NoMatch = "\n"

// PageRows bounds the mails that one transaction changes, and so how long other slots' claims wait.
const PageRows = 2000

// Statement is SQL in which a slice argument stands for the list of an IN (?).
type Statement struct {
	Text string
	Args []any
}

// Stmt returns a Statement.
func Stmt(text string, args ...any) Statement { return Statement{text, args} }

// Changes runs a statement in which slices stand for lists, and reports whether it changed any row.
func Changes(ctx context.Context, db *DB, statement string, args ...any) (bool, error) {
	rows, err := countChanges(ctx, db, statement, args...)
	return rows > 0, err
}

func countChanges(ctx context.Context, db *DB, statement string, args ...any) (rows int64, err error) {
	if statement, args, err = sqlx.In(statement, args...); err != nil {
		return 0, err
	}
	result, err := db.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// ExecIn runs a statement in which a slice argument stands for the list of an IN (?).
func ExecIn(ctx context.Context, db *DB, query string, args ...any) error {
	_, err := Changes(ctx, db, query, args...)
	return err
}

// ExecAll runs statements in order, up to the first that fails.
func ExecAll(ctx context.Context, db *DB, statements ...Statement) error {
	for _, s := range statements {
		if err := ExecIn(ctx, db, s.Text, s.Args...); err != nil {
			return err
		}
	}
	return nil
}

// Select returns a query's rows, as single values or as structs with db tags. A slice argument stands for the
// list of an IN (?).
func Select[T any](ctx context.Context, db *DB, query string, args ...any) (values []T, err error) {
	err = SelectIn(ctx, db, &values, query, args...)
	return values, err
}

// SelectIn is Select for a destination that exists.
func SelectIn[T any](ctx context.Context, db *DB, into *[]T, query string, args ...any) error {
	query, args, err := sqlx.In(query, args...)
	if err != nil {
		return err
	}
	*into = []T{}
	return sqlx.SelectContext(ctx, db, into, query, args...)
}

// Each visits a query's rows as structs with db tags, and holds only one at a time.
func Each[R any](ctx context.Context, db *DB, visit func(R), query string, args ...any) error {
	return EachRowIn(ctx, db, func(rows *sqlx.Rows) error {
		var row R
		if err := rows.StructScan(&row); err != nil {
			return err
		}
		visit(row)
		return nil
	}, query, args...)
}

// EachRow calls scan for every row of a query.
func EachRow(ctx context.Context, db *DB, scan func(*sqlx.Rows) error, query string, args ...any) error {
	rows, err := db.QueryxContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// EachRowIn is EachRow for a query in which a slice argument stands for the list of an IN (?).
func EachRowIn(ctx context.Context, db *DB, scan func(*sqlx.Rows) error, query string, args ...any) error {
	query, args, err := sqlx.In(query, args...)
	if err != nil {
		return err
	}
	return EachRow(ctx, db, scan, query, args...)
}
