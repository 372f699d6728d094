package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

const separators = ",\t;|"

var errQuote = errors.New(`a quoted cell is not closed, or text follows its closing quote; ` +
	`write a quote inside a cell as ""`)

type csvReader struct {
	text      *textBuffer
	separator rune
	header    []string
	// escaped reports a file of rejected rows, whose cells are guarded against spreadsheets.
	escaped bool
	// literal reports that backslashes are known to be plain text.
	literal bool

	parser *csv.Reader
	offset int64
}

func newParser(in io.Reader, separator rune, lazy bool) *csv.Reader {
	parser := csv.NewReader(in)
	parser.Comma, parser.FieldsPerRecord, parser.LazyQuotes = separator, -1, lazy
	parser.TrimLeadingSpace = separator != '\t'
	return parser
}

// openCSV takes as the header the first row with the most known names, under any separator.
func openCSV(text *textBuffer, head []byte, options Options) (Reader, error) {
	r := &csvReader{text: text}
	var (
		best, end, width int
		above            [][]string
	)
	for _, separator := range separators {
		parser := newParser(bytes.NewReader(head), separator, true)
		var earlier [][]string
		for range headerRows {
			start := parser.InputOffset()
			names, err := parser.Read()
			if err != nil || bytes.HasPrefix(bytes.TrimSpace(head[start:]), []byte("{")) {
				break
			}
			// Names compare without punctuation, so under the wrong separator id;; is a known name too.
			known, offset := options.countKnown(names), int(parser.InputOffset())
			if known > best || known == best && offset == end && len(names) > width {
				best, end, width, above = known, offset, len(names), earlier
				r.separator, r.header = separator, trimBlanks(names, 0)
			}
			earlier = append(earlier, names)
		}
	}
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	switch {
	case best == 0 && (text.garbled(firstLine) || bytes.IndexByte(firstLine, 0) >= 0):
		return nil, fmt.Errorf("%w: %w", ErrNoHeader, errEncoding)
	case best == 0:
		return nil, ErrNoHeader
	case text.garbled([]byte(strings.Join(r.header, ","))):
		return nil, fmt.Errorf("in the header, %w", errEncoding)
	case len(r.header) > MaxColumns || end == headBytes:
		return nil, fmt.Errorf("the header has more than %d columns or %d KiB", MaxColumns, headBytes>>10)
	}
	if err := options.checkTitle(above); err != nil {
		return nil, err
	}
	r.escaped = r.header[0] == CauseColumn || r.header[len(r.header)-1] == SourceColumn
	if r.header[0] == CauseColumn {
		text.decoded = true
	}
	text.take(end)
	if options.Escapes == MySQLEscapes && !r.escaped {
		return newMySQLReader(text, r.header, r.separator, head[:end]), nil
	}
	r.literal = options.Escapes == NoEscapes || r.escaped || backslashesOf(head, r.separator) == literal
	r.restart()
	return r, nil
}

// restart parses afresh from the first byte not yet taken.
func (r *csvReader) restart() {
	r.text.handed, r.offset = 0, 0
	r.parser = newParser(r.text, r.separator, false)
	r.parser.ReuseRecord = true
}

func (r *csvReader) Header() []string { return r.header }
func (r *csvReader) Close() error     { return nil }

func (r *csvReader) Next() (Row, error) {
	for {
		texts, err := r.parser.Read()
		var (
			raw     []byte
			line    int
			badText *csv.ParseError
		)
		switch {
		case err == nil:
			end := r.parser.InputOffset()
			raw, line = r.text.take(int(end - r.offset))
			r.offset = end
			line += leadingBreaks(raw)
		case errors.As(err, &badText) || errors.Is(err, errRowTooLong):
			if n := leadingBreaks(r.text.kept); n > 0 {
				r.text.take(n)
				r.restart()
				continue
			}
			return r.oneLine(err)
		default:
			return Row{}, err
		}
		if !carriesNothing(texts, r.header) {
			row := r.row(line, texts, raw)
			r.doubtBackslashes(&row, raw)
			return row, nil
		}
	}
}

func leadingBreaks(text []byte) int { return len(text) - len(bytes.TrimLeft(text, "\n")) }

// oneLine confines a fault to the line on which its row starts, so that a quote left open does not
// swallow the rows after it.
func (r *csvReader) oneLine(cause error) (Row, error) {
	raw, line, err := r.text.takeLine()
	if err != nil && !errors.Is(err, errRowTooLong) {
		return Row{}, err
	}
	r.restart()
	if err != nil {
		cause, raw = err, raw[:readBytes]
	}
	texts, _ := newParser(bytes.NewReader(raw), r.separator, true).Read() // A lazy parser refuses nothing.
	row := r.row(line, texts, raw)
	switch {
	case errors.Is(cause, errRowTooLong):
		row.Raw, row.Broken = raw, errRowTooLong
	case errors.Is(row.Broken, errEncoding):
		row.Raw = raw
	// A quote in the middle of an unquoted cell, as in 27" monitor, is just text.
	case !errors.Is(cause, csv.ErrBareQuote) || row.Broken != nil || strings.Contains(texts[len(texts)-1], "\n"):
		row.Raw, row.Broken = raw, errQuote
	}
	r.doubtBackslashes(&row, raw)
	return row, nil
}

func (r *csvReader) row(line int, texts []string, raw []byte) Row {
	if r.escaped {
		for i := range texts {
			texts[i] = unescapeCell(texts[i])
		}
	}
	row := gridRow(line, r.header, texts, Typed)
	row.Unended = !bytes.HasSuffix(raw, []byte("\n"))
	if r.text.decoded && r.text.garbled(raw) {
		row.Broken = errEncoding
	}
	return row
}
