// Package table reads rows of named cells from files and queries. It knows nothing of what they mean.
package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits of one row.
const (
	MaxRowBytes = 4 << 20
	MaxColumns  = 1000
)

var (
	errRowTooLong     = fmt.Errorf("the row is longer than %d MiB, or a quote in it is never closed", MaxRowBytes>>20)
	errTooManyColumns = fmt.Errorf("the row has more than %d columns", MaxColumns)
	errEncoding       = errors.New("the text is not valid in its encoding; " +
		"name the right one, such as --encoding shift_jis")
	errDataAbove = errors.New("rows of data stand above the header; " +
		"put the header first, and import files with different headers one by one")

	// ErrNoHeader reports a table in which no row names a known column.
	ErrNoHeader = errors.New("found no header row with a known column")
)

// Form says how a cell was written.
type Form uint8

// The forms of a cell.
const (
	Typed   Form = iota // text in a file that has no other way to write a null
	Exact               // a JSON string or number, or a database's value; null is empty text
	List                // a JSON array of strings and numbers
	Boolean             // JSON's true or false
	Nested              // any other JSON value
)

// Cell is one value of a row.
type Cell struct {
	Form  Form
	Text  string
	Items []string
	// Number is the value behind a spreadsheet cell whose format shows it as Text.
	Number   string
	from1904 bool
}

// Row is one record as it was written.
type Row struct {
	// Line is where the row starts in a text file, and otherwise its number.
	Line int
	// Names holds a name for each cell, unless the row is broken.
	Names []string
	Cells []Cell
	// Size is the row's length in bytes.
	Size int
	// Raw is the text of a JSON row, or of one that could not be split into cells.
	Raw []byte
	// Broken says why the row cannot be trusted. Cells then holds whatever could be made out.
	Broken error
	// Unended reports that the input stops with no line break, so that the last cell may be cut short.
	Unended bool
}

// Reader yields rows, leaving out empty ones.
type Reader interface {
	// Header returns the names that all rows share, or nil where each has its own.
	Header() []string
	// Next returns io.EOF after the last row. Any other error ends the input too.
	Next() (Row, error)
	Close() error
}

// Options say how to read a file.
type Options struct {
	// Encoding is a label such as shift_jis. Empty means UTF-8. A byte-order mark overrides it.
	Encoding string
	// Sheet picks one of a workbook's.
	Sheet string
	// Escapes is MySQLEscapes or NoEscapes. If it is empty, a row that could be read either way is broken.
	Escapes string
	// Known reports whether a name is that of a column, which tells the header from a title above it.
	Known func(name string) bool
	// List, if set, lets a text with no header be read as a list.
	List *BareList
}

// headerRows is how far down a header is looked for.
const headerRows = 100

func (o Options) countKnown(names []string) (known int) {
	for _, name := range names[:min(len(names), MaxColumns)] {
		if o.Known(name) {
			known++
		}
	}
	return known
}

// checkTitle refuses rows above the header that are data, as they are in a sorted list or in joined files.
func (o Options) checkTitle(above [][]string) error {
	underHeader := false
	for _, texts := range above {
		if texts = slices.DeleteFunc(slices.Clone(texts), blank); len(texts) == 0 {
			continue
		}
		isListed := o.List != nil && o.List.Holds(texts[0]) && len(strings.Fields(texts[0])) == 1
		if underHeader || isListed {
			return errDataAbove
		}
		underHeader = o.countKnown(texts) == len(texts)
	}
	return nil
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// trimBlanks drops the empty cells with which spreadsheets pad a row, but keeps at least keep cells.
func trimBlanks(texts []string, keep int) []string {
	for len(texts) > keep && blank(texts[len(texts)-1]) {
		texts = texts[:len(texts)-1]
	}
	return texts
}

// carriesNothing reports an empty row, or the header again where files were joined.
func carriesNothing(texts, header []string) bool {
	texts = trimBlanks(texts, 0)
	return len(texts) == 0 || slices.EqualFunc(texts, header, func(text, name string) bool {
		return strings.TrimPrefix(text, byteOrderMark) == name
	})
}

// gridRow makes a row of the texts under a header.
func gridRow(line int, header, texts []string, form Form) Row {
	texts = trimBlanks(texts, len(header))
	row := Row{Line: line, Names: header, Cells: make([]Cell, min(len(texts), MaxColumns))}
	for i := range row.Cells {
		row.Cells[i] = Cell{Form: form, Text: texts[i]}
		row.Size += len(texts[i]) + 1
		if !utf8.ValidString(texts[i]) {
			row.Broken = errEncoding
		}
	}
	switch {
	case row.Size > MaxRowBytes:
		row.Broken = errRowTooLong
	case row.Broken != nil:
	case len(texts) > len(header):
		row.Broken = fmt.Errorf("the row has %d cells and the header %d; quote any cell that contains the separator",
			len(texts), len(header))
	case len(texts) < len(header):
		row.Broken = fmt.Errorf("the row has only %d of the header's %d cells", len(texts), len(header))
	}
	return row
}
