package store

import (
	"context"
	"strings"

	"github.com/jmoiron/sqlx"
)

// A statement is sent once it reaches either limit, well inside MySQL's for a packet and for placeholders.
const (
	statementBytes  = 1 << 20
	statementValues = 30_000
)

// bulk gathers rows into multi-row statements. After an error it does nothing, and flush reports it.
type bulk struct {
	ctx        context.Context
	db         sqlx.ExecerContext
	head, tail string
	values     []any
	rows, size int
	err        error
}

// newBulk takes the statement's text before VALUES, and after the rows.
func newBulk(ctx context.Context, db sqlx.ExecerContext, head, tail string) *bulk {
	return &bulk{ctx: ctx, db: db, head: head, tail: tail}
}

func (b *bulk) add(row ...any) {
	for _, value := range row {
		switch v := value.(type) {
		case string:
			b.size += len(v)
		case []byte:
			b.size += len(v)
		}
	}
	b.values = append(b.values, row...)
	b.rows++
	if b.size >= statementBytes || len(b.values) >= statementValues {
		b.err = b.flush()
	}
}

func (b *bulk) flush() error {
	if b.err == nil && b.rows > 0 {
		row := "(" + placeholders(len(b.values)/b.rows) + ")"
		_, b.err = b.db.ExecContext(b.ctx, b.head+" VALUES "+row+strings.Repeat(","+row, b.rows-1)+" "+b.tail, b.values...)
	}
	b.values, b.rows, b.size = b.values[:0], 0, 0
	return b.err
}

func placeholders(n int) string { return "?" + strings.Repeat(",?", n-1) }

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
