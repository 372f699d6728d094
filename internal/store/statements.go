package store

import (
	"context"

	"github.com/jmoiron/sqlx"
)

// statement is SQL in which a slice argument stands for the list of an IN (?).
type statement struct {
	text string
	args []any
}

func stmt(text string, args ...any) statement { return statement{text, args} }

// changes runs a statement in which slices stand for lists, and reports whether it changed any row.
func changes(ctx context.Context, db sqlx.ExecerContext, statement string, args ...any) (bool, error) {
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

// execIn runs a statement in which a slice argument stands for the list of an IN (?).
func execIn(ctx context.Context, db sqlx.ExecerContext, query string, args ...any) error {
	_, err := changes(ctx, db, query, args...)
	return err
}

// execAll runs statements in order, up to the first that fails.
func execAll(ctx context.Context, db sqlx.ExecerContext, statements ...statement) error {
	for _, s := range statements {
		if err := execIn(ctx, db, s.text, s.args...); err != nil {
			return err
		}
	}
	return nil
}

// column reads a query of one column, in which a slice argument stands for the list of an IN (?).
func column[T any](ctx context.Context, db sqlx.QueryerContext, query string, args ...any) (values []T, err error) {
	err = selectIn(ctx, db, &values, query, args...)
	return values, err
}

func selectIn[T any](ctx context.Context, db sqlx.QueryerContext, into *[]T, query string, args ...any) error {
	query, args, err := sqlx.In(query, args...)
	if err != nil {
		return err
	}
	*into = []T{}
	return sqlx.SelectContext(ctx, db, into, query, args...)
}

// eachRow calls scan for every row of a query.
func eachRow(ctx context.Context, db sqlx.QueryerContext, scan func(*sqlx.Rows) error, query string, args ...any) error {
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

// eachRowIn is eachRow for a query in which a slice argument stands for the list of an IN (?).
func eachRowIn(ctx context.Context, db sqlx.QueryerContext, scan func(*sqlx.Rows) error, query string, args ...any) error {
	query, args, err := sqlx.In(query, args...)
	if err != nil {
		return err
	}
	return eachRow(ctx, db, scan, query, args...)
}
