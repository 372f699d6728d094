package importer

import (
	"cmp"
	"slices"

	"scoutmail/internal/importer/table"
)

// ColumnReading says which field a column became, and how well its values were understood.
type ColumnReading struct {
	Column string `json:"column"`
	Field  string `json:"field"`
	// Filled counts the cells that had a value.
	Filled int `json:"filled"`
	// Unrecognised counts the cells that could not be read, and the labels that are not in their field's list.
	Unrecognised int `json:"unrecognised"`
	// FirstLine is the line of the first of those.
	FirstLine int `json:"first_unrecognised_line,omitempty"`
}

func (r *ColumnReading) count(line, unrecognised int) {
	r.Filled++
	if r.Unrecognised += unrecognised; unrecognised > 0 {
		r.FirstLine = cmp.Or(r.FirstLine, line)
	}
}

// columnReadings has an entry for each name that stood for a field, in the order in which they came.
type columnReadings []*ColumnReading

// of returns a column's entry. JSON rows could spell names in endless ways, so only the first names are listed.
func (all *columnReadings) of(column, field string) *ColumnReading {
	if i := slices.IndexFunc(*all, func(r *ColumnReading) bool { return r.Column == column }); i >= 0 {
		return (*all)[i]
	}
	reading := &ColumnReading{Column: column, Field: field}
	if len(*all) < table.MaxColumns {
		*all = append(*all, reading)
	}
	return reading
}

// snapshot copies the entries, for a goroutine other than the one that goes on counting.
func (all *columnReadings) snapshot() (copies []ColumnReading) {
	for _, reading := range *all {
		copies = append(copies, *reading)
	}
	return copies
}
