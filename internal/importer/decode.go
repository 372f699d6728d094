package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/scout"
)

var errNoValue = errors.New("a value is required")

// schema describes one kind of row.
type schema[R any] struct {
	fields []field[R]
	// keys are groups of fields. Every row needs a value in one field of each.
	keys [][]string
	// suspect matches the keys of unknown columns that are too likely to matter to be ignored.
	suspect func(key string) bool
	// about names the person in a row. It is nil for a kind that has none.
	about func(*R) scout.Subject
	// status is nil for a kind that has none.
	status *statusRules[R]
	// list is nil for a kind that needs a header.
	list *table.BareList
	// checkColumns, if set, may refuse a table for its unknown columns, given the fields that it has.
	checkColumns func(has func(field string) bool, unknown []string) error
}

// fieldSet has a bit for each of a schema's fields, by its index.
type fieldSet uint64

// maxFields is how many fields a fieldSet can hold.
const maxFields = 64

// bitOf returns a field's bit in a row's given and filled.
func (s *schema[R]) bitOf(name string) fieldSet {
	return 1 << slices.IndexFunc(s.fields, func(f field[R]) bool { return f.name == name })
}

// row is a row as far as it could be understood.
type row[R any] struct {
	table.Row
	values R
	// given has a bit for each field that the row sets or clears, and filled for each that it sets.
	given, filled fieldSet
	// fault is why the row is not stored. If repeated, that is only because it already was.
	fault    error
	repeated bool
	// ids holds the row's id. A broken row may show several, or none.
	ids []string
	// doubtful reports that ids may have come from the wrong cell.
	doubtful bool
	// lifts has an entry for each of the row's status cells.
	lifts []*lifting
}

// decoder is the reading side of one import.
type decoder[R any] struct {
	*schema[R]
	zone    *time.Location
	columns *columns[R]
	keyBits []fieldSet
}

func newDecoder[R any](schema *schema[R], options Options) (*decoder[R], error) {
	if len(schema.fields) > maxFields {
		return nil, fmt.Errorf("a kind of record can have at most %d fields", maxFields)
	}
	columns, err := newColumns(schema, options.Map)
	d := &decoder[R]{schema: schema, zone: options.Zone, columns: columns}
	d.keyBits = make([]fieldSet, len(schema.keys))
	for i, group := range schema.keys {
		for j, f := range schema.fields {
			if slices.Contains(group, f.name) {
				d.keyBits[i] |= 1 << j
			}
		}
	}
	return d, err
}

// checkHeader refuses a table none of whose rows could be right.
func (d *decoder[R]) checkHeader(header []string) error {
	if header == nil {
		return nil
	}
	// A slip in --map would otherwise leave the real column unread.
	for key, field := range d.columns.mapped {
		if field >= 0 && !slices.ContainsFunc(header, func(name string) bool { return nameKey(name) == key }) {
			return fmt.Errorf("the column that --map gives for %s is not in the header", d.fields[field].name)
		}
	}
	layout := d.columns.layoutOf(header)
	if layout.err != nil {
		return layout.err
	}
	if missing := d.missingKey(layout.given); missing != "" {
		return fmt.Errorf("there is no %s column; name it with --map", missing)
	}
	return nil
}

func (d *decoder[R]) missingKey(fields fieldSet) string {
	for i, bits := range d.keyBits {
		if fields&bits == 0 {
			return strings.Join(d.keys[i], " or ")
		}
	}
	return ""
}

func (d *decoder[R]) decode(source table.Row) *row[R] {
	r := &row[R]{Row: source, fault: source.Broken}
	if r.fault != nil {
		d.findIDs(r)
		return r
	}
	layout := d.columns.layoutOf(source.Names)
	r.given, r.fault = layout.given, layout.err
	for i, column := range layout.columns {
		if column.field < 0 {
			continue
		}
		f := &d.fields[column.field]
		in := input{Cell: source.Cells[i], zone: d.zone, unit: column.unit}
		err := in.tidy(f.shape)
		if err == nil && !in.empty() {
			r.filled |= 1 << column.field
		}
		switch {
		case err != nil:
		case column.status != nil:
			err = d.readStatus(r, column.status, layout.names[i], in)
		case !in.empty():
			err = f.read(&r.values, in)
		}
		if err != nil {
			r.addFault(fmt.Errorf("%s: %w", f.name, err))
		} else if f.shape == identity && !in.empty() {
			r.ids = append(r.ids, in.Text)
		}
	}
	if missing := d.missingKey(r.filled); missing != "" && r.fault == nil {
		r.fault = fmt.Errorf("%s: %w", missing, errNoValue)
	}
	return r
}

func (r *row[R]) addFault(err error) { r.fault = withFault(r.fault, err) }

// withFault adds a fault to any earlier ones, on one line.
func withFault(earlier, err error) error {
	if earlier == nil {
		return err
	}
	return fmt.Errorf("%w; %w", earlier, err)
}

// findIDs looks for the id of a broken row, or of the candidate whom it is about. In a table, cells after
// the first may have slipped.
func (d *decoder[R]) findIDs(r *row[R]) {
	for i, cell := range r.Cells[:min(len(r.Cells), len(r.Names))] {
		field, id := d.columns.fieldOf(r.Names[i]), trim(strings.Trim(unguard(trim(cell.Text)), `"`))
		if field < 0 || id == "" || checkID(id) != nil {
			continue
		}
		if f := &d.fields[field]; f.shape == identity {
			r.ids = append(r.ids, id)
			r.doubtful = r.doubtful || i > 0 && cell.Form == table.Typed
		} else if f.name == "candidate_id" {
			_ = f.read(&r.values, input{Cell: table.Cell{Text: id}}) // The row has its fault already.
		}
	}
}

// apply copies the fields that the row gives.
func (s *schema[R]) apply(r *row[R], record *R) {
	for i := range s.fields {
		if r.given&(1<<i) != 0 {
			s.fields[i].copy(record, &r.values)
		}
	}
	if s.status != nil {
		s.applyStatus(r, record)
	}
}
