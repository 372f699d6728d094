package store

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	"scoutmail/internal/scout"
)

// These types carry the nouns' fields to and from their columns.

type listColumn []string

func (l *listColumn) Scan(src any) error {
	text, ok := src.([]byte)
	if !ok {
		return fmt.Errorf("a list column holds %T", src)
	}
	if *l = nil; len(text) > 0 {
		*l = strings.Split(string(text), "\n")
	}
	return nil
}

func listValue(items []string) string { return strings.Join(items, "\n") }

// timeColumn reads NULL as the zero time.
type timeColumn time.Time

func (t *timeColumn) Scan(src any) error {
	var value sql.NullTime
	err := value.Scan(src)
	*t = timeColumn(value.Time)
	return err
}

func timeValue(t time.Time) sql.NullTime { return sql.NullTime{Time: t, Valid: !t.IsZero()} }

type dateColumn scout.Date

func (d *dateColumn) Scan(src any) error {
	var value sql.NullTime
	err := value.Scan(src)
	*d = dateColumn(scout.DateOf(value.Time, time.UTC))
	return err
}

func optColumn[T comparable](o *scout.Opt[T]) *sql.Null[T] { return (*sql.Null[T])(o) }

func optValue[T comparable](o scout.Opt[T]) sql.Null[T] { return sql.Null[T](o) }
