package sqldb

import (
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"
)

func InForce(row string) string { return fmt.Sprint(row, ".until_revision = ", StillCurrent) }

// BatchRows is how many records share a transaction, and so the revision lock.
const BatchRows = 4000

// ListPage is how many rows are read at a time, so that a slow reader holds no query open.
const ListPage = 5000

// EachInOrder pages through a query that selects seq first and ends in a condition.
func EachInOrder[R any](ctx context.Context, db *DB, columns func(*R) []any, visit func(R) error, query string, args ...any) error {
	var last int64
	for {
		var page []R
		if err := EachRow(ctx, db, func(rows *sqlx.Rows) error {
			var row R
			err := rows.Scan(append([]any{&last}, columns(&row)...)...)
			page = append(page, row)
			return err
		}, query+` AND seq > ? ORDER BY seq LIMIT ?`, append(args, last, ListPage)...); err != nil {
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
	}
}

// Nobody is no id or address. It keeps the list of an IN (?) from being empty.
const Nobody = "\n"

// PageRows bounds the mails that one transaction changes, and so how long other slots' claims wait.
const PageRows = 2000

// Statement is SQL in which a slice argument stands for the list of an IN (?).
type Statement struct {
	Text string
	Args []any
}

func Stmt(text string, args ...any) Statement { return Statement{text, args} }

// Changes runs a statement in which slices stand for lists, and reports whether it changed any row.
func Changes(ctx context.Context, db *DB, statement string, args ...any) (bool, error) {
	statement, args, err := sqlx.In(statement, args...)
	if err != nil {
		return false, err
	}
	result, err := db.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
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

// Column reads a query of one column, in which a slice argument stands for the list of an IN (?).
func Column[T any](ctx context.Context, db *DB, query string, args ...any) (values []T, err error) {
	err = SelectIn(ctx, db, &values, query, args...)
	return values, err
}

func SelectIn[T any](ctx context.Context, db *DB, into *[]T, query string, args ...any) error {
	query, args, err := sqlx.In(query, args...)
	if err != nil {
		return err
	}
	*into = []T{}
	return sqlx.SelectContext(ctx, db, into, query, args...)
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

// EachRowIn is eachRow for a query in which a slice argument stands for the list of an IN (?).
func EachRowIn(ctx context.Context, db *DB, scan func(*sqlx.Rows) error, query string, args ...any) error {
	query, args, err := sqlx.In(query, args...)
	if err != nil {
		return err
	}
	return EachRow(ctx, db, scan, query, args...)
}
