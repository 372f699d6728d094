package table

import (
	"bytes"
	"errors"
	"io"
	"strings"
)

// The values of Options.Escapes.
const (
	// MySQLEscapes are those of mysql --batch and SELECT INTO OUTFILE.
	MySQLEscapes = "mysql"
	// NoEscapes says that a backslash is only a backslash.
	NoEscapes = "none"
)

var errBackslash = errors.New("its backslashes look like MySQL's escapes; " +
	"add --escapes mysql to read them, or --escapes none to keep them as written")

// backslashes is what the backslashes in some text show of how it was written.
type backslashes uint8

const (
	silent  backslashes = iota
	escapes             // MySQL could have written them all, and that would change the text
	literal             // MySQL never writes one of them, as in C:\Users
)

func backslashesOf(text []byte, separator rune) (shown backslashes) {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 || i+1 == len(text) {
			return shown
		}
		switch next := rune(text[i+1]); {
		// Only --batch writes \n and \t, and it always separates with tabs.
		case next == '\\' || next == '\n' || separator == '\t' && (next == 'n' || next == 't'):
			shown = escapes
		case next != 'N' && next != '0' && next != '"' && next != separator:
			return literal
		}
		text = text[i+2:]
	}
}

// doubtBackslashes breaks a row that would be wrong if MySQL wrote the file.
func (r *csvReader) doubtBackslashes(row *Row, raw []byte) {
	if r.literal || bytes.IndexByte(raw, '\\') < 0 || errors.Is(row.Broken, errEncoding) {
		return
	}
	// An escaped quote or separator shows by breaking its row.
	shown := backslashesOf(raw, r.separator)
	if shown == escapes || shown == silent && row.Broken != nil && hasEscapedMark(raw, r.separator) {
		row.Raw, row.Broken = raw, errBackslash
	}
}

func hasEscapedMark(raw []byte, separator rune) bool {
	return bytes.Contains(raw, []byte(`\"`)) || bytes.Contains(raw, []byte{'\\', byte(separator)})
}

// mysqlReader reads rows in which a backslash escapes the next character. MySQL leaves carriage returns as they are,
// so its textBuffer must keep them.
type mysqlReader struct {
	text      *textBuffer
	header    []string
	separator byte
	// lineEnd and enclosed are as the header shows them. Unless cells are enclosed, a quote is ordinary text.
	lineEnd  []byte
	enclosed bool
}

func newMySQLReader(text *textBuffer, header []string, separator rune, rawHeader []byte) Reader {
	r := &mysqlReader{text: text, header: header, separator: byte(separator), lineEnd: []byte("\n")}
	if bytes.HasSuffix(rawHeader, []byte("\r\n")) {
		r.lineEnd = []byte("\r\n")
	}
	r.enclosed = bytes.Contains(rawHeader, []byte(`"`))
	return r
}

func (r *mysqlReader) Header() []string { return r.header }
func (r *mysqlReader) Close() error     { return nil }

func (r *mysqlReader) Next() (Row, error) {
	for {
		raw, line, err := r.takeRow()
		if err != nil {
			return Row{}, err
		}
		body, ended := bytes.CutSuffix(raw, r.lineEnd)
		texts, closed := r.split(body)
		if carriesNothing(texts, r.header) {
			continue
		}
		row := gridRow(line, r.header, texts, Typed)
		row.Unended = !ended
		switch {
		case len(raw) > MaxRowBytes:
			row.Raw, row.Broken = raw[:readBytes], errRowTooLong
		case r.text.garbled(raw):
			row.Broken = errEncoding
		case !closed:
			row.Raw, row.Broken = raw, errors.New("a quoted cell is not closed")
		}
		return row, nil
	}
}

// takeRow removes lines up to an ending that is not escaped. It keeps only the start of a row that is too long.
func (r *mysqlReader) takeRow() (raw []byte, first int, err error) {
	first = r.text.line
	for {
		line, _, err := r.text.takeLine()
		switch {
		case errors.Is(err, io.EOF) && len(raw) > 0:
			return raw, first, nil
		case errors.Is(err, errRowTooLong):
			return line, first, nil
		case err != nil:
			return nil, first, err
		case len(raw) <= MaxRowBytes:
			raw = append(raw, line...)
		}
		body, ended := bytes.CutSuffix(line, r.lineEnd)
		if lastBackslashes := len(body) - len(bytes.TrimRight(body, `\`)); ended && lastBackslashes%2 == 0 {
			return raw, first, nil
		}
	}
}

var (
	escapedAs = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", '0': "\x00", 'b': "\b", 'Z': "\x1A", 'N': `\N`}
	lineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// split returns a row's cells, and whether its last quote is closed.
func (r *mysqlReader) split(body []byte) (texts []string, closed bool) {
	var cell []byte
	quoted := false
	for i := 0; i < len(body) && len(texts) <= MaxColumns; i++ {
		switch c := body[i]; {
		case c == '\\' && i+1 < len(body):
			i++
			if meaning, found := escapedAs[body[i]]; found {
				cell = append(cell, meaning...)
			} else {
				cell = append(cell, body[i])
			}
		case c == '"' && r.enclosed:
			quoted = !quoted
		case c == r.separator && !quoted:
			texts, cell = append(texts, lineFeeds.Replace(string(cell))), cell[:0]
		default:
			cell = append(cell, c)
		}
	}
	return append(texts, lineFeeds.Replace(string(cell))), !quoted
}
