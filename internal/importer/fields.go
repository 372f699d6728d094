package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"scoutmail/internal/importer/table"
	"scoutmail/internal/importer/value"
	"scoutmail/internal/scout"
)

// shape is what a field's cell may hold.
type shape uint8

const (
	words     shape = iota // text, taken as written
	identity               // the id of the row's own record
	reference              // the id of another record
	quantity               // a number or a time
	money
	list
	flag // a word, a number, true or false that says whether mail must stop
)

// field is one column of a kind of row.
type field[R any] struct {
	name string
	// aliases are other names, separated by spaces.
	aliases string
	access[R]
}

// access is how a field gets into a record.
type access[R any] struct {
	shape shape
	// read is not called for an empty cell, so that copy then clears the field.
	read func(*R, input) error
	copy func(to, from *R)
}

// into reads a cell with parse and keeps the result where at points. A bad cell leaves nothing there.
func into[R, V any](shape shape, at func(*R) *V, parse func(input) (V, error)) access[R] {
	return access[R]{
		shape: shape,
		read: func(r *R, in input) error {
			parsed, err := parse(in)
			if err == nil {
				*at(r) = parsed
			}
			return err
		},
		copy: func(to, from *R) { *at(to) = *at(from) },
	}
}

// statusAccess stands in for the status, which the schema's statusRules read and copy.
func statusAccess[R any]() access[R] {
	return access[R]{shape: flag, copy: func(_, _ *R) {}}
}

// input is a cell with what is needed to read it.
type input struct {
	table.Cell
	zone *time.Location
	unit float64
}

func (in *input) empty() bool { return in.Text == "" && len(in.Items) == 0 }

// trim also drops the padding and invisible marks that exports and pasting leave, with which a blocked
// company's id would match nothing.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\u200B' || r == '\uFEFF' })
}

// guardedText is how exports keep a spreadsheet from dropping the zeros of 0042: ="0042" or '0042.
var guardedText = regexp.MustCompile(`^(?:="([^"]*)"|'(\d+))$`)

// unguard returns the text that a spreadsheet would show.
func unguard(text string) string {
	if !strings.HasPrefix(text, "=") && !strings.HasPrefix(text, "'") {
		return text
	}
	return trim(guardedText.ReplaceAllString(text, "$1$2"))
}

// tidy trims the cell, and empties one that only says that it has no value.
func (in *input) tidy(shape shape) error {
	switch {
	case shape == list && (in.Form == table.Nested || in.Form == table.Boolean):
		return errors.New("expected a list of strings")
	case in.Form == table.Nested, in.Form == table.List && shape != list, in.Form == table.Boolean && shape != flag:
		return errors.New("expected one string or number, not a list, an object, true or false")
	}
	if shape == flag && in.Text == "\x00" {
		in.Text = "0" // This is a BIT that was dumped raw, and not padding.
	}
	in.Text = unguard(trim(in.Text))
	null := in.Text == `\N` || (in.Text == "null" || in.Text == "NULL") && shape != identity && shape != reference
	if null && in.Form == table.Typed || (shape == quantity || shape == money) && value.None(in.Text) {
		in.Text = ""
	}
	return nil
}

// number returns the cell's text, or the exact value behind a spreadsheet's rounded or decorated one.
// A format that adds a unit, as in 500万円, is part of the value.
func (in *input) number() string {
	if in.Number != "" && !strings.ContainsAny(in.Text, "億万千月時日/-:") {
		return in.Number
	}
	return in.Text
}

func checkLength(text string, limit int) error {
	if len(text) > limit && utf8.RuneCountInString(text) > limit {
		return fmt.Errorf("longer than %d characters", limit)
	}
	return nil
}

func textUpTo(limit int) func(input) (string, error) {
	return func(in input) (string, error) { return in.Text, checkLength(in.Text, limit) }
}

var (
	shortText = textUpTo(scout.MaxLineLength)
	longText  = textUpTo(scout.MaxTextLength)

	// mangled is what a spreadsheet leaves of a long number or a broken formula.
	mangled = regexp.MustCompile(`^(\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?))$`)
)

func checkID(id string) error {
	if strings.ContainsFunc(id, unicode.IsControl) || !utf8.ValidString(id) {
		return errors.New("an id cannot contain a line break or control character")
	}
	return checkLength(id, scout.MaxIDLength)
}

func parseID(in input) (string, error) {
	if in.Form == table.Typed && strings.ContainsAny(in.Text, "+#") && mangled.MatchString(in.Text) {
		return "", errors.New("a spreadsheet has turned the id into a rounded number or an error; format the column as text and export it again")
	}
	return in.Text, checkID(in.Text)
}

func parseCompanyID(in input) (string, error) {
	if strings.ContainsAny(in.Text, scout.ListSeparators) {
		return "", errors.New("a company id cannot contain a list separator (| ; , 、) or a line break")
	}
	return parseID(in)
}

// foreignList is a list as Python or PostgreSQL prints it. Split at commas, its items would match nothing.
var foreignList = regexp.MustCompile(`(?s)^(\[.*\]|\{.*\})$`)

func parseList(in input, parseItem func(input) (string, error)) ([]string, error) {
	texts := in.Items
	if in.Form != table.List {
		var isJSON bool
		if strings.HasPrefix(in.Text, "[") {
			texts, isJSON = table.ParseList(in.Text)
		}
		switch {
		case isJSON:
		case foreignList.MatchString(in.Text):
			return nil, errors.New(`write the list as a|b or ["a","b"]`)
		default:
			texts = strings.FieldsFunc(in.Text, func(r rune) bool { return strings.ContainsRune(scout.ListSeparators, r) })
		}
	}
	if len(texts) > scout.MaxListItems {
		return nil, fmt.Errorf("more than %d items", scout.MaxListItems)
	}
	items := make([]string, 0, len(texts))
	for i, text := range texts {
		if in.Text = unguard(trim(text)); in.Text == "" {
			continue
		}
		item, err := parseItem(in)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		items = append(items, item)
	}
	return items, nil
}

func parseLabel(in input) (string, error) {
	return strings.ReplaceAll(in.Text, "\n", " "), checkLength(in.Text, scout.MaxLabelLength)
}

func parseLabels(in input) ([]string, error) { return parseList(in, parseLabel) }

func parseCompanies(in input) ([]string, error) { return parseList(in, parseCompanyID) }

func parsePlaces(in input) ([]string, error) {
	places, err := parseLabels(in)
	seen := map[string]bool{}
	for i, place := range places {
		places[i] = scout.PlaceName(place, scout.Japanese)
	}
	return slices.DeleteFunc(places, func(place string) bool {
		repeated := seen[place]
		seen[place] = true
		return repeated
	}), err
}

func parseEmail(in input) (string, error) { return scout.ParseEmail(in.Text) }

func parseMoment(in input) (m value.Moment, err error) {
	if in.Number != "" {
		if in.Text, err = in.SheetDate(); err != nil {
			return m, errors.New("the cell's number is not a date")
		}
	}
	return value.ParseTime(in.Text, in.zone)
}

func parseTime(in input) (time.Time, error) {
	m, err := parseMoment(in)
	return m.Start, err
}

const maxYears = 100

func yearsWith(units ...string) func(input) (scout.Opt[float64], error) {
	units = append(units, "年", "years", "year", "yrs")
	return func(in input) (scout.Opt[float64], error) {
		years, err := value.Number(in.number(), maxYears, units...)
		return scout.Some(years), err
	}
}

func countWith(limit int, units ...string) func(input) (scout.Opt[int], error) {
	return func(in input) (scout.Opt[int], error) {
		count, err := value.Count(in.number(), limit, units...)
		return scout.Some(count), err
	}
}

// oneOf reads a word that stands for one of a few values.
func oneOf[V any](expected string, meanings map[string]V) func(input) (V, error) {
	return func(in input) (V, error) {
		meaning, found := meanings[scout.Fold(in.Text)]
		if !found {
			return meaning, errors.New("expected " + expected)
		}
		return meaning, nil
	}
}
