package table

import (
	"bytes"
	"errors"
	"strings"
)

// BareList describes a file with no header and one value on each line, such as a list of addresses.
type BareList struct {
	// Column is the name that the values are given.
	Column string
	// Holds reports whether text is such a value.
	Holds func(text string) bool
}

type listReader struct {
	text   *textBuffer
	header []string
}

// openList reads a text whose first line is a value, or whose second is, under a heading of one cell.
func openList(text *textBuffer, head []byte, list *BareList) (Reader, error) {
	headingEnd, offset := 0, 0
	for line := range bytes.Lines(head) {
		offset += len(line)
		switch value := listValue(line); {
		case value == "":
		case list.Holds(value):
			text.take(headingEnd)
			return &listReader{text: text, header: []string{list.Column}}, nil
		case headingEnd > 0 || strings.ContainsAny(value, separators):
			return nil, ErrNoHeader
		default:
			headingEnd = offset
		}
	}
	return nil, ErrNoHeader
}

// listValue is the whole line, less the padding and quotes that a spreadsheet adds.
func listValue(line []byte) string {
	whole := strings.Trim(string(line), ",;\t\n "+byteOrderMark)
	cells, err := newParser(strings.NewReader(whole), ',', false).Read()
	if err == nil && len(cells) == 1 {
		return cells[0]
	}
	return whole
}

func (r *listReader) Header() []string { return r.header }
func (r *listReader) Close() error     { return nil }

func (r *listReader) Next() (Row, error) {
	for {
		raw, line, err := r.text.takeLine()
		if errors.Is(err, errRowTooLong) {
			return Row{Line: line, Names: r.header, Raw: raw[:readBytes], Broken: err}, nil
		}
		if err != nil {
			return Row{}, err
		}
		if value := listValue(raw); value != "" {
			return gridRow(line, r.header, []string{value}, Typed), nil
		}
	}
}
