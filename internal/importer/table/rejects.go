package table

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"
)

// CauseColumn leads a CSV file of rejected rows. Reading one undoes the escaping of its cells.
const CauseColumn = "import_error"

// SourceColumn ends an export that is meant to be read back, whose cells are escaped in the same way.
const SourceColumn = "recorded_via"

// formulaStarts make a spreadsheet evaluate a cell. The apostrophe is the escape itself.
const formulaStarts = "=+-@＝＋－＠\t\r\n'"

func startsFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, " "), formulaStarts) == 0
}

func escapeCell(text string) string {
	if startsFormula(text) {
		return "'" + text
	}
	return text
}

func unescapeCell(text string) string {
	if rest, found := strings.CutPrefix(text, "'"); found && startsFormula(rest) {
		return rest
	}
	return text
}

// Rejects writes rows in a form that can be fixed and read again: JSON rows as JSON Lines,
// and all others as UTF-8 CSV that a spreadsheet opens safely.
type Rejects struct {
	out    io.Writer
	header []string
	sheet  *csv.Writer
}

// NewRejects takes the header of the rows' Reader.
func NewRejects(out io.Writer, header []string) *Rejects { return &Rejects{out: out, header: header} }

// Write adds a row with the cause of its rejection.
func (r *Rejects) Write(row Row, cause string) error {
	if r.header == nil {
		_, err := r.out.Write(append(bytes.ReplaceAll(row.Raw, []byte("\n"), []byte(" ")), '\n'))
		return err
	}
	earlierCause := 0
	if r.header[0] == CauseColumn {
		earlierCause = 1
	}
	if r.sheet == nil {
		r.sheet = csv.NewWriter(r.out)
		if _, err := io.WriteString(r.out, byteOrderMark); err != nil {
			return err
		}
		if err := r.writeCells(CauseColumn, r.header[earlierCause:]); err != nil {
			return err
		}
	}
	if row.Raw != nil {
		// Split by guesswork, it could be imported again unfixed.
		return r.writeCells(cause, []string{strings.TrimSpace(string(row.Raw))})
	}
	var texts []string
	for _, cell := range row.Cells[earlierCause:] {
		texts = append(texts, cell.Text)
	}
	return r.writeCells(cause, texts)
}

func (r *Rejects) writeCells(first string, rest []string) error {
	texts := []string{escapeCell(first)}
	for _, text := range rest {
		texts = append(texts, escapeCell(text))
	}
	return r.sheet.WriteAll([][]string{texts})
}
