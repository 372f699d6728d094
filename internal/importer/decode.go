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
	// titles has the fields that a column may be named after, by title. Any other name comes first.
	titles map[string]string
	// keys are groups of fields. Every row needs a value in one field of each.
	keys [][]string
	// suspect matches the keys of unknown columns that are too likely to matter to be ignored.
	suspect func(key string) bool
	// about names the person in a row. It is nil for a kind that has none.
	about func(*R) scout.Subject
	// status is nil for a kind that has none.
	status *statusRules[R]
	// applyPay is nil for a kind that has no pay.
	applyPay func(*schema[R], *row[R], *R) error
	// list is nil for a kind that needs a header.
	list *table.BareList
	// checkColumns, if set, may refuse a table for its unknown columns, given the fields that it has.
	checkColumns func(has func(field string) bool, unknown []string) error
}

// fieldSet says which of a schema's fields are in a set, by their indexes. It is nil for a row that is broken.
type fieldSet []bool

func (set fieldSet) has(field int) bool { return field >= 0 && field < len(set) && set[field] }

// has reports whether the field with a name is in a set, such as a row's given or filled.
func (s *schema[R]) has(set fieldSet, name string) bool {
	return set.has(slices.IndexFunc(s.fields, func(f field[R]) bool { return f.name == name }))
}

// row is a row as far as it could be understood.
type row[R any] struct {
	table.Row
	values R
	// given has each field that the row sets or clears, and filled each that it sets.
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
	// pay has the cells of pay that are not empty.
	pay []payCell
}

// decoder is the reading side of one import.
type decoder[R any] struct {
	*schema[R]
	zone     *time.Location
	currency scout.Currency
	columns  *columns[R]
}

func newDecoder[R any](schema *schema[R], options Options) (*decoder[R], error) {
	columns, err := newColumns(schema, options.Map)
	return &decoder[R]{schema: schema, zone: options.Zone, currency: options.Currency, columns: columns}, err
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
	for _, group := range d.keys {
		if !slices.ContainsFunc(group, func(name string) bool { return d.has(fields, name) }) {
			return strings.Join(group, " or ")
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
	r.given, r.filled, r.fault = layout.given, make(fieldSet, len(d.fields)), layout.err
	for i, column := range layout.columns {
		if column.field < 0 {
			continue
		}
		f := &d.fields[column.field]
		in := input{Cell: source.Cells[i], zone: d.zone, unit: column.unit}
		if f.takesBooleans && in.Form == table.Boolean {
			in.Form = table.Exact
		}
		err := in.tidy(f.shape)
		if err == nil && !in.empty() {
			r.filled[column.field] = true
			if in.Number != "" && f.shape.isMeasure() {
				// If the row is rejected, it is written out as text to be imported again.
				r.Cells[i].Text = in.exact(f.shape)
			}
		}
		switch {
		case err != nil:
		case column.status != nil:
			err = d.readStatus(r, column.status, layout.names[i], in)
		case !in.empty() && f.shape == money:
			err = r.readPay(f.name, in, d.currency)
		case !in.empty():
			err = f.read(&r.values, in)
		}
		switch {
		case err != nil:
			r.addFault(fmt.Errorf("%s: %w", f.name, err))
			column.reading.count(r.Line, 1)
		case in.empty():
		case f.unrecognised != nil:
			column.reading.count(r.Line, f.unrecognised(&r.values))
		default:
			column.reading.count(r.Line, 0)
			if f.shape == identity {
				r.ids = append(r.ids, in.Text)
			}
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

// apply gives a job or a candidate all that the row gives. If it reports an error, the pay is as it was.
func (s *schema[R]) apply(r *row[R], record *R) error {
	s.copyGiven(r, record)
	return s.applyPay(s, r, record)
}

// copyGiven copies the fields that the row gives, except for pay.
func (s *schema[R]) copyGiven(r *row[R], record *R) {
	for i := range s.fields {
		if r.given.has(i) {
			s.fields[i].copy(record, &r.values)
		}
	}
	if s.status != nil {
		s.applyStatus(r, record)
	}
}
