package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

// What a column stands for, when that is no field.
const (
	unknown = -1
	ignored = -2
)

const (
	maxNameBytes = 200
	// maxLayouts bounds what is remembered of JSON rows' key orders.
	maxLayouts = 1024
	// maxColumnFaults bounds an error that each JSON row repeats.
	maxColumnFaults = 10
)

var (
	// remark is what follows a name in 年収(万円) or "Email (required)".
	remark = regexp.MustCompile(`[(\[【※].*$`)
	// unnamed is what pandas calls a column with no name.
	unnamed = regexp.MustCompile(`^(unnamed\d+)?$`)
	// protected columns are left out without a question: the law bars them as conditions.
	protected = regexp.MustCompile(`^(scout)?(min|max)?(age|sex|gender)(min|max)?$|年齢|性別`)
)

func nameKey(name string) string { return scout.ColumnKey(name[:min(len(name), maxNameBytes)]) }

// columns works out which field each name stands for.
type columns[R any] struct {
	schema *schema[R]
	byKey  map[string]int
	// mapped holds the user's own names, which come first.
	mapped map[string]int
	// targets holds the key that each of those was mapped to.
	targets  map[string]string
	layouts  map[string]*layout
	last     *layout
	unused   []string
	readings columnReadings
}

// layout is what one sequence of names means.
type layout struct {
	names   []string
	columns []column
	given   fieldSet
	err     error
}

type column struct {
	field int
	// unit is what the header says of pay.
	unit value.PayUnit
	// status is set for a column that feeds the status.
	status  *statusColumn
	reading *ColumnReading
}

func newColumns[R any](schema *schema[R], mapping map[string]string) (*columns[R], error) {
	c := &columns[R]{
		schema: schema,
		byKey:  map[string]int{nameKey(table.CauseColumn): ignored, nameKey(table.SourceColumn): ignored},
		mapped: map[string]int{}, targets: map[string]string{},
		layouts: map[string]*layout{},
	}
	for _, title := range slices.Sorted(maps.Keys(schema.titles)) {
		if key := nameKey(title); key != "" {
			c.byKey[key] = slices.Index(c.names(), schema.titles[title])
		}
	}
	for i, f := range schema.fields {
		for _, name := range append(strings.Fields(f.aliases), f.name) {
			c.byKey[nameKey(name)] = i
		}
	}
	if schema.status != nil {
		for key := range schema.status.columns {
			c.byKey[key] = c.byKey[statusField]
		}
	}
	for name, target := range mapping {
		field, found := c.byKey[nameKey(target)]
		if target == Ignore || target == "" {
			field = ignored
		} else if !found {
			known := strings.Join(c.names(), ", ")
			return nil, fmt.Errorf("--map %s=%s: there is no such field; the fields are %s", name, target, known)
		}
		c.mapped[nameKey(name)] = field
		c.targets[nameKey(name)] = nameKey(target)
	}
	return c, nil
}

func (c *columns[R]) names() []string {
	names := make([]string, len(c.schema.fields))
	for i, f := range c.schema.fields {
		names[i] = f.name
	}
	return names
}

func (c *columns[R]) known(name string) bool { return c.fieldOf(name) >= 0 }

func (c *columns[R]) fieldOf(name string) int {
	if len(name) > maxNameBytes {
		return unknown
	}
	key := nameKey(name)
	if field, found := c.mapped[key]; found {
		return field
	}
	if field, found := c.byKey[key]; found {
		return field
	}
	field, found := c.byKey[bareKey(name)]
	if !found || c.remarkMatters(name, field) {
		return unknown
	}
	return field
}

// bareKey is the key of a name without its remark.
func bareKey(name string) string { return nameKey(remark.ReplaceAllString(scout.Fold(name), "")) }

// remarkMatters reports a remark that may turn a column's meaning round, as in 業種(NG) or スカウト受信(1=停止).
func (c *columns[R]) remarkMatters(name string, field int) bool {
	switch {
	case field < 0 || c.schema.fields[field].name == "blocked_companies":
		return false
	case c.schema.fields[field].shape == flag && strings.ContainsFunc(name, unicode.IsDigit):
		return true
	}
	return negatingRemark.MatchString(scout.Fold(name))
}

// statusColumnOf says how to read a column of the status field. A name that --map gives comes first, since it
// tells whether 1 means stop.
func (c *columns[R]) statusColumnOf(name string) *statusColumn {
	known := c.schema.status.columns
	if target := c.targets[nameKey(name)]; target != "" && target != statusField {
		return known[target]
	}
	return cmp.Or(known[nameKey(name)], known[bareKey(name)], known[statusField])
}

func (c *columns[R]) layoutOf(names []string) *layout {
	if c.last != nil && slices.Equal(c.last.names, names) {
		return c.last
	}
	key := strings.Join(names, "\x00")
	if c.last = c.layouts[key]; c.last != nil && slices.Equal(c.last.names, names) {
		return c.last
	}
	if len(c.layouts) == maxLayouts {
		clear(c.layouts)
	}
	if c.last = c.newLayout(names); len(key) < 16<<10 {
		c.layouts[key] = c.last
	}
	return c.last
}

func (c *columns[R]) newLayout(names []string) *layout {
	l := &layout{names: names, columns: make([]column, len(names)), given: make(fieldSet, len(c.schema.fields))}
	var unknownNames []string
	faults := 0
	for i, name := range names {
		var err error
		switch field := c.fieldOf(name); {
		case field == unknown:
			// A leading column with no name is an index or a margin. Any other is worth a mention.
			if unnamed.MatchString(nameKey(name)) && slices.Contains(l.given, true) {
				name = fmt.Sprintf("(column %d)", i+1)
			}
			l.columns[i].field, err = field, c.leaveOut(name)
			unknownNames = append(unknownNames, name)
		case field == ignored:
			l.columns[i].field = field
		case c.schema.fields[field].shape == flag:
			l.columns[i] = column{field: field, status: c.statusColumnOf(name)}
			l.given[field] = true
		case l.given[field]:
			first := slices.IndexFunc(l.columns, func(c column) bool { return c.field == field })
			l.columns[i].field = field
			err = fmt.Errorf("columns %q and %q both stand for %s; remove one, or leave it out with --map 'NAME=-'",
				names[first], name, c.schema.fields[field].name)
		default:
			l.columns[i].field, l.given[field] = field, true
			if c.schema.fields[field].shape == money {
				if l.columns[i].unit, err = value.ParsePayUnit(name); err != nil {
					err = fmt.Errorf("column %q: %w", name, err)
				}
			}
		}
		if field := l.columns[i].field; field >= 0 {
			l.columns[i].reading = c.readings.of(name, c.schema.fields[field].name)
		}
		if err != nil && faults < maxColumnFaults {
			l.err = withFault(l.err, err)
			faults++
		}
	}
	if l.err == nil && c.schema.checkColumns != nil {
		has := func(field string) bool { return c.schema.has(l.given, field) }
		l.err = c.schema.checkColumns(has, unknownNames)
	}
	return l
}

// leaveOut notes an unknown column, unless ignoring it might drop a block or a condition.
func (c *columns[R]) leaveOut(name string) error {
	name = strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
	key := nameKey(name)
	if unnamed.MatchString(key) || slices.Contains(c.unused, name) {
		return nil
	}
	if !protected.MatchString(key) {
		negated := c.negatesField(name)
		if near := c.nearest(key); near != "" && !negated {
			return fmt.Errorf("column %q is unknown, but close to %s; "+
				"rename it, or use --map '%[1]s=%[2]s' or, to leave it out, --map '%[1]s=-'", name, near)
		}
		if negated || c.schema.suspect != nil && c.schema.suspect(key) {
			return fmt.Errorf("column %q is unknown, but seems to limit who is mailed; %sif a field means the same, "+
				"use --map '%[1]s=FIELD' or, to mail without regard to it, --map '%[1]s=-'", name, ruleAdvice(name))
		}
	}
	if len(c.unused) < table.MaxColumns {
		c.unused = append(c.unused, name)
	}
	return nil
}

// negatesField reports a name such as ng_industries or 業種(NG), which says the opposite of a field.
func (c *columns[R]) negatesField(name string) bool {
	if field, found := c.byKey[bareKey(name)]; found && c.remarkMatters(name, field) {
		return true
	}
	return slices.ContainsFunc(affirmed(nameKey(name)), func(key string) bool {
		_, found := c.byKey[key]
		// Before so short a name, as in x_id or ex_url, the letters are no negation.
		return len(key) > len("url") && (found || c.nearest(key) != "")
	})
}

// nearest returns the field whose name differs from key by a typing error, a plural or a missing scout_.
func (c *columns[R]) nearest(key string) string {
	best, bestDistance := "", 3
	for _, f := range c.schema.fields {
		name := nameKey(f.name)
		distance := levenshtein.ComputeDistance(singular(key), singular(name))
		if singular("scout"+key) == singular(name) || len(name) > 3 && sameLetters(key, name) {
			distance = min(distance, 1)
		}
		if distance < bestDistance && distance <= min(len(name)/4, 2) && !otherBound(key, name) {
			best, bestDistance = f.name, distance
		}
	}
	return best
}

func singular(key string) string {
	if stem, found := strings.CutSuffix(key, "ies"); found {
		return stem + "y"
	}
	if strings.HasSuffix(key, "us") {
		return key
	}
	return strings.TrimSuffix(key, "s")
}

// sameLetters catches swapped letters and swapped words.
func sameLetters(a, b string) bool {
	sorted := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	return len(a) == len(b) && slices.Equal(sorted(a), sorted(b))
}
