package sqldb

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	"scoutmail/internal/scout"
)

// ListColumn reads a list that is stored with one item on each line.
type ListColumn []string

func (l *ListColumn) Scan(src any) error {
	text, ok := src.([]byte)
	if !ok {
		return fmt.Errorf("a list column holds %T", src)
	}
	if *l = nil; len(text) > 0 {
		*l = strings.Split(string(text), "\n")
	}
	return nil
}

// ListValue is what ListColumn reads.
func ListValue(items []string) string { return strings.Join(items, "\n") }

// TimeColumn reads NULL as the zero time.
type TimeColumn time.Time

func (t *TimeColumn) Scan(src any) error {
	var value sql.NullTime
	err := value.Scan(src)
	*t = TimeColumn(value.Time)
	return err
}

// TimeValue writes the zero time as NULL.
func TimeValue(t time.Time) sql.NullTime { return sql.NullTime{Time: t, Valid: !t.IsZero()} }

// DateColumn reads a DATE.
type DateColumn scout.Date

func (d *DateColumn) Scan(src any) error {
	var value sql.NullTime
	err := value.Scan(src)
	*d = DateColumn(scout.DateOf(value.Time, time.UTC))
	return err
}

// OptColumn reads NULL as a missing value.
func OptColumn[T comparable](o *scout.Opt[T]) *sql.Null[T] { return (*sql.Null[T])(o) }

// OptValue writes a missing value as NULL.
func OptValue[T comparable](o scout.Opt[T]) sql.Null[T] { return sql.Null[T](o) }

// JobsColumn reads packed jobs.
type JobsColumn []scout.ScoredJob

func (j *JobsColumn) Scan(src any) error {
	packed, _ := src.([]byte)
	*j = UnpackShortlist(packed)
	return nil
}

// Clip cuts text to at most limit bytes, and never inside a character.
func Clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
