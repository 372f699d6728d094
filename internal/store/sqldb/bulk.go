package sqldb

import (
	"context"
	"encoding/hex"
	"strconv"

	"scoutmail/internal/scout"
)

// A statement is sent once it reaches either limit. MySQL takes longer over each value of a statement that has more,
// because its parse tree outgrows the processor's cache.
const (
	StatementBytes  = 1 << 20
	statementValues = 2000
)

// Bulk gathers rows into multi-row statements. After an error it does nothing, and Flush reports it.
type Bulk struct {
	ctx        context.Context
	db         *DB
	head, tail string
	// rows is the statement's list of rows, each after a comma. values fills its placeholders.
	rows      []byte
	values    []any
	textBytes int
	count     int
	err       error
}

// NewBulk takes the statement's text before VALUES, and after the rows.
func NewBulk(ctx context.Context, db *DB, head, tail string) *Bulk {
	return &Bulk{ctx: ctx, db: db, head: head, tail: tail}
}

// Add adds a row. Numbers and bytes are written into the statement itself, because MySQL reads bytes over twice
// as fast in hex as in any other form, and the driver does not scan a statement that has no placeholder.
func (b *Bulk) Add(row ...any) {
	b.rows = append(b.rows, ",("...)
	for _, value := range row {
		switch v := value.(type) {
		case int:
			b.addNumber(int64(v))
		case int64:
			b.addNumber(v)
		case uint32:
			b.addNumber(int64(v))
		case scout.RunID:
			b.addNumber(int64(v))
		case []byte:
			b.rows = append(appendBytes(b.rows, v), ',')
		case string:
			b.addPlaceholder(v)
			b.textBytes += len(v)
		default:
			b.addPlaceholder(v)
		}
	}
	b.rows[len(b.rows)-1] = ')'
	b.count += len(row)
	if len(b.rows)+b.textBytes >= StatementBytes || b.count >= statementValues {
		b.err = b.Flush()
	}
}

func (b *Bulk) addNumber(n int64) { b.rows = append(strconv.AppendInt(b.rows, n, 10), ',') }

func (b *Bulk) addPlaceholder(value any) {
	b.rows = append(b.rows, "?,"...)
	b.values = append(b.values, value)
}

func appendBytes(text, data []byte) []byte {
	if data == nil {
		return append(text, "NULL"...)
	}
	return append(hex.AppendEncode(append(text, "x'"...), data), '\'')
}

// Flush sends the rows that are waiting, and returns the first error so far.
func (b *Bulk) Flush() error {
	if b.err == nil && len(b.rows) > 0 {
		_, b.err = b.db.ExecContext(b.ctx, b.head+" VALUES "+string(b.rows[1:])+" "+b.tail, b.values...)
	}
	b.rows, b.values, b.textBytes, b.count = b.rows[:0], b.values[:0], 0, 0
	return b.err
}
