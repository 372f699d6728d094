package table

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
)

// APIs and database tools wrap their rows in an object, as in {"total": 2, "data": [{...}, {...}]}.

var (
	errSeveralLists = errors.New("the JSON holds more than its one list of records; give each list a file of its own")
	errIsRecord     = errors.New("the JSON object has a field of its own")

	emptyWrapper = regexp.MustCompile(`^\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\[\s*\]\s*\}\s*$`)
)

// findWrapped returns the offset of the first row of a wrapped list, or 0 if head does not start a wrapper.
func findWrapped(head []byte, options Options) (start int64, err error) {
	d := newLenientDecoder(bytes.NewBuffer(head))
	if d.PeekKind() != '{' {
		return 0, nil
	}
	if start, _ = nextList(d, options); start == 0 {
		return 0, nil
	}
	for d.PeekKind() == '{' && d.SkipValue() == nil {
	}
	// A fault here may only be the end of head, so it is left for the reader to find.
	switch second, err := nextList(d, options); {
	case errors.Is(err, errIsRecord):
		return 0, nil
	case second > 0:
		return 0, errSeveralLists
	}
	return start, nil
}

// nextList reads up to and including an object with a known key that is an item of an array. It returns where that
// item starts, or 0 if the outermost value ends first.
func nextList(d *jsontext.Decoder, options Options) (start int64, err error) {
	for {
		depth := d.StackDepth()
		inside, read := d.StackIndex(depth)
		if inside == '[' && d.PeekKind() == '{' {
			start = d.InputOffset()
			item, err := d.ReadValue()
			if err != nil {
				return 0, err
			}
			row := Row{Raw: item}
			if salvage(&row); options.countKnown(row.Names) > 0 {
				return start, nil
			}
			continue
		}
		token, err := d.ReadToken()
		if err != nil || d.StackDepth() == 0 {
			return 0, err
		}
		// A reply's own status and message are not those of a record.
		if isKey := depth == 1 && read%2 == 0; isKey && token.String() != "status" && token.String() != "message" &&
			options.Known(token.String()) {
			return 0, errIsRecord
		}
	}
}

// wrappedReader reads the rows of a wrapped list, and then makes sure that no others follow.
type wrappedReader struct {
	*jsonValueReader
	options Options
}

func openWrapped(text *textBuffer, start int64, options Options) (Reader, error) {
	r := &wrappedReader{newJSONValues(text), options}
	for r.decoder.InputOffset() < start {
		if _, err := r.decoder.ReadToken(); err != nil {
			return nil, r.fault(err)
		}
	}
	if _, read := r.decoder.StackIndex(r.decoder.StackDepth()); read > 0 {
		return nil, errors.New("the first item of the JSON list has no known key; name its keys with --map")
	}
	return r, nil
}

func (r *wrappedReader) Next() (Row, error) {
	if r.decoder.PeekKind() != ']' {
		return r.jsonValueReader.Next()
	}
	second, err := nextList(r.decoder, r.options)
	if err != nil {
		return Row{}, r.fault(err)
	}
	if _, err := r.decoder.ReadToken(); second > 0 || !errors.Is(err, io.EOF) {
		return Row{}, errSeveralLists
	}
	return Row{}, io.EOF
}
