package records

import (
	"fmt"
	"strings"

	"scoutmail/internal/scout"
)

// A record's own values share one column of text, so that declaring a field changes no table. The text starts with
// ownFormat. Each value then follows as valueMark and its column's name, and itemMark before each of its items.
// It is several times quicker to read than JSON, and a match reads it for every record.
const (
	ownFormat = "1"
	valueMark = "\x1e"
	itemMark  = "\x1f"
)

// withoutMarks keeps an item from being read back as several. The marks are control characters that no text needs.
var withoutMarks = strings.NewReplacer(valueMark, " ", itemMark, " ")

func ownText(values scout.OwnValues) string {
	if len(values) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(ownFormat)
	for _, value := range values {
		text.WriteString(valueMark + value.Column)
		for _, item := range value.Items {
			text.WriteString(itemMark + withoutMarks.Replace(item))
		}
	}
	return text.String()
}

// ownValuesColumn reads what ownText writes.
type ownValuesColumn scout.OwnValues

func (c *ownValuesColumn) Scan(src any) error {
	stored, _ := src.([]byte)
	if *c = nil; len(stored) == 0 {
		return nil
	}
	text, known := strings.CutPrefix(string(stored), ownFormat+valueMark)
	if !known {
		return fmt.Errorf("a record's own values are in an unknown format: %w", scout.ErrNewerFormat)
	}
	*c = make(ownValuesColumn, 0, strings.Count(text, valueMark)+1)
	items := make([]string, 0, strings.Count(text, itemMark))
	for value := range strings.SplitSeq(text, valueMark) {
		column, rest, _ := strings.Cut(value, itemMark)
		first := len(items)
		for item := range strings.SplitSeq(rest, itemMark) {
			items = append(items, item)
		}
		*c = append(*c, scout.OwnValue{Column: column, Items: items[first:len(items):len(items)]})
	}
	return nil
}

func ownColumn[R any](name string, pruned bool, at func(*R) *scout.OwnValues) column[R] {
	return column[R]{
		name: name, pruned: pruned, blank: "''",
		target: func(r *R) any { return (*ownValuesColumn)(at(r)) },
		value:  func(r *R) any { return ownText(*at(r)) },
		equal:  func(a, b *R) bool { return at(a).Equal(*at(b)) },
	}
}

var (
	// A retired candidate's rules are not pruned, so that they still hold if the candidate comes back.
	ownCandidateColumns = columns[scout.Candidate]{
		ownColumn("own_values", true, func(c *scout.Candidate) *scout.OwnValues { return &c.Own }),
		ownColumn("own_rules", false, func(c *scout.Candidate) *scout.OwnValues { return &c.OwnRules }),
	}
	ownJobColumns = columns[scout.Job]{
		ownColumn("own_values", false, func(j *scout.Job) *scout.OwnValues { return &j.Own }),
		ownColumn("own_rules", false, func(j *scout.Job) *scout.OwnValues { return &j.OwnRules }),
	}
)
