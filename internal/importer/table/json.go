package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// objectParser turns the text of one JSON object into a row.
type objectParser struct {
	decoder jsontext.Decoder
	// names are those of the row before, which the next is likely to share.
	names []string
}

func (p *objectParser) row(text *textBuffer, line int, raw []byte, broken error) Row {
	row := Row{Line: line, Raw: raw, Size: len(raw), Broken: broken}
	if broken == nil && text.decoded && text.garbled(raw) {
		row.Broken = errEncoding
	}
	if row.Broken == nil {
		if row.Broken = p.parse(&row); row.Broken != nil && text.garbled(raw) {
			row.Broken = errEncoding
		}
	}
	if row.Broken != nil {
		salvage(&row)
	}
	return row
}

func (p *objectParser) parse(row *Row) error {
	d := &p.decoder
	d.Reset(bytes.NewBuffer(row.Raw))
	if token, err := d.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.New("the row is not a JSON object")
	}
	row.Names, row.Cells = make([]string, 0, len(p.names)), make([]Cell, 0, len(p.names))
	for {
		name, err := d.ReadToken()
		if err != nil {
			return syntaxError(err)
		}
		if name.Kind() == '}' {
			break
		}
		if row.Names = append(row.Names, name.String()); len(row.Names) > MaxColumns {
			return errTooManyColumns
		}
		cell, err := readCell(d)
		if err != nil {
			return syntaxError(err)
		}
		row.Cells = append(row.Cells, cell)
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the JSON object; write one object a line")
	}
	if slices.Equal(row.Names, p.names) {
		row.Names = p.names
	}
	p.names = row.Names
	return nil
}

func readCell(d *jsontext.Decoder) (Cell, error) {
	if d.PeekKind() != '[' {
		return readScalar(d)
	}
	cell := Cell{Form: List}
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != ']' {
		var item Cell
		if item, err = readScalar(d); item.Form != Exact {
			cell.Form = Nested
		} else if item.Text != "" {
			cell.Items = append(cell.Items, item.Text)
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return cell, err
}

// readScalar keeps a number's own text, so that a long id loses no digits.
func readScalar(d *jsontext.Decoder) (Cell, error) {
	switch d.PeekKind() {
	case '"', '0':
		token, err := d.ReadToken()
		if err != nil {
			return Cell{}, err
		}
		return Cell{Form: Exact, Text: token.String()}, nil
	case 't', 'f':
		token, err := d.ReadToken()
		if err != nil {
			return Cell{}, err
		}
		return Cell{Form: Boolean, Text: token.String()}, nil
	case 'n':
		return Cell{Form: Exact}, d.SkipValue()
	default:
		return Cell{Form: Nested}, d.SkipValue()
	}
}

// ParseList reads a cell's text as a JSON array of strings and numbers.
func ParseList(text string) (items []string, ok bool) {
	if !jsontext.Value(text).IsValid() {
		return nil, false
	}
	cell, err := readCell(jsontext.NewDecoder(bytes.NewBufferString(text)))
	return cell.Items, err == nil && cell.Form == List
}

// syntaxError leaves out the decoder's quotations from the text, which may be personal.
func syntaxError(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errors.New("the JSON object has the same key twice")
	case errors.As(err, &syntax):
		return fmt.Errorf("the JSON is malformed at byte %d", syntax.ByteOffset+1)
	}
	return err
}

// objectMember captures a name, and its value unless that is a list or an object.
var objectMember = regexp.MustCompile(`["']([^"'\\]{1,64})["']\s*:\s*(?:("(?:[^"\\]|\\.)*"|'[^']*'|[\w.-]+)|[\[{])`)

// salvage finds what members it can in a broken object, so that its id and columns may still be known.
func salvage(row *Row) {
	row.Names, row.Cells = nil, nil
	for _, member := range objectMember.FindAllSubmatch(row.Raw[:min(len(row.Raw), headBytes)], MaxColumns) {
		text, err := jsontext.AppendUnquote(nil, member[2])
		if err != nil {
			text = bytes.Trim(member[2], `"'`)
		}
		row.Names = append(row.Names, string(member[1]))
		row.Cells = append(row.Cells, Cell{Form: Exact, Text: string(text)})
	}
}

// jsonLineReader reads an object from each line, so a broken one costs only itself.
type jsonLineReader struct {
	text   *textBuffer
	parser objectParser
}

func (r *jsonLineReader) Header() []string { return nil }
func (r *jsonLineReader) Close() error     { return nil }

func (r *jsonLineReader) Next() (Row, error) {
	for {
		raw, line, err := r.text.takeLine()
		if err != nil && !errors.Is(err, errRowTooLong) {
			return Row{}, err
		}
		if raw = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte(byteOrderMark))); len(raw) > 0 || err != nil {
			return r.parser.row(r.text, line, raw, err), nil
		}
	}
}

// jsonValueReader reads the objects of an array, or objects that span lines. Nothing after
// a fault in their syntax can be read.
type jsonValueReader struct {
	text    *textBuffer
	decoder *jsontext.Decoder
	offset  int64
	parser  objectParser
}

func newJSONValues(text *textBuffer) *jsonValueReader {
	return &jsonValueReader{text: text, decoder: newLenientDecoder(text)}
}

// newLenientDecoder leaves some faults for the object's own parser, where they cost one row.
func newLenientDecoder(in io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (r *jsonValueReader) Header() []string { return nil }
func (r *jsonValueReader) Close() error     { return nil }

func (r *jsonValueReader) Next() (Row, error) {
	d := r.decoder
	for kind := d.PeekKind(); kind == ']' || kind == '[' && d.StackDepth() == 0; kind = d.PeekKind() {
		if _, err := d.ReadToken(); err != nil {
			return Row{}, r.fault(err)
		}
	}
	value, err := d.ReadValue()
	if err != nil {
		return Row{}, r.fault(err)
	}
	r.text.take(int(d.InputOffset()-r.offset) - len(value))
	raw, line := r.text.take(len(value))
	r.offset = d.InputOffset()
	return r.parser.row(r.text, line, raw, nil), nil
}

func (r *jsonValueReader) fault(err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.Is(err, errRowTooLong):
		err = errRowTooLong
	}
	return fmt.Errorf("after line %d: %w", r.text.line, syntaxError(err))
}
