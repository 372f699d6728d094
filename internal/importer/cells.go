package importer

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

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
	quantity
	instant
	money
	list
	flag // a word, a number, true or false that says whether mail must stop
)

func (s shape) isMeasure() bool { return s == quantity || s == instant || s == money }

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
	// takesBooleans reads JSON's true and false as those words.
	takesBooleans bool
	// unrecognised, if not nil, counts the items that read kept although they mean nothing known.
	unrecognised func(*R) int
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

// input is a cell with what is needed to read it.
type input struct {
	table.Cell
	zone *time.Location
	unit value.PayUnit
}

func (in *input) empty() bool { return in.Text == "" && len(in.Items) == 0 }

// trim also drops the padding and invisible marks that exports and pasting leave, with which a blocked
// company's id would match nothing.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r == 0 || r == '\u200B' || r == '\uFEFF'
	})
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
	if null && in.Form == table.Typed || shape.isMeasure() && value.None(in.Text) {
		in.Text = ""
	}
	return nil
}

// number returns the cell's text, or the exact value behind a spreadsheet's rounded or decorated one.
// A format that adds a unit, as in 500万円 or 50%, is part of the value.
func (in *input) number() string {
	if in.Number == "" {
		return in.Text
	}
	if percent, ok := in.percent(); ok {
		return percent
	}
	if strings.ContainsAny(in.Text, "億万千月時日/-:") {
		return in.Text
	}
	return in.Number
}

// amount is number with the currency in which a spreadsheet shows it.
func (in *input) amount() string {
	number := in.number()
	if number == in.Text {
		return number
	}
	return strings.TrimSpace(number + " " + string(value.CurrencyIn(in.Text)))
}

// exact spells the value behind a spreadsheet's cell, so that text alone gives the same.
func (in *input) exact(shape shape) string {
	if shape == money {
		return in.amount()
	}
	if shape == instant {
		if date, err := in.SheetDate(); err == nil {
			return date
		}
	}
	return in.number()
}

// percent reads a cell that holds 0.125 and is shown as 13%. A format that only appends the sign gives false.
func (in *input) percent() (string, bool) {
	text, isPercent := strings.CutSuffix(strings.ReplaceAll(in.Text, ",", ""), "%")
	shown, shownErr := strconv.ParseFloat(trim(text), 64)
	held, heldErr := strconv.ParseFloat(in.Number, 64)
	if !isPercent || shownErr != nil || heldErr != nil {
		return "", false
	}
	// Rounding drops the noise of the multiplication.
	percent := math.Round(held*1e12) / 1e10
	return scout.NumberText(percent), math.Abs(percent-shown) <= 0.5
}
