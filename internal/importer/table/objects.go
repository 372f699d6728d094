package table

import "io"

// objectReader reads JSON values that are in memory. A row's Line is its place among them, from 1.
type objectReader struct {
	objects [][]byte
	read    int
	parser  objectParser
}

// FromObjects reads a row from each JSON object.
func FromObjects(objects [][]byte) Reader { return &objectReader{objects: objects} }

func (r *objectReader) Header() []string { return nil }
func (r *objectReader) Close() error     { return nil }

func (r *objectReader) Next() (Row, error) {
	if r.read == len(r.objects) {
		return Row{}, io.EOF
	}
	raw := r.objects[r.read]
	r.read++
	var broken error
	if len(raw) > MaxRowBytes {
		broken = errRowTooLong
	}
	return r.parser.row(new(textBuffer), r.read, raw, broken), nil
}
