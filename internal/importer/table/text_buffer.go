package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"
)

const readBytes = 64 << 10

// textBuffer reads text, and turns every line ending into a line feed. It keeps what a parser has read until
// take is called, so that a row can be shown, or read again after a fault. It limits a row's size.
type textBuffer struct {
	source io.Reader
	// decoded reports that U+FFFD stands for bytes that a decoder could not read.
	decoded bool
	// keepsCR leaves line endings as they are.
	keepsCR bool
	afterCR bool
	err     error

	// kept starts at line. Its first handed bytes have gone to the parser.
	kept   []byte
	handed int
	line   int
}

// fill reads more text, and reports whether there may be any.
func (t *textBuffer) fill() bool {
	if t.err != nil {
		return false
	}
	if cap(t.kept)-len(t.kept) < 4096 {
		t.kept = slices.Grow(t.kept, readBytes)
	}
	room := t.kept[len(t.kept):cap(t.kept)]
	n, err := t.source.Read(room)
	if t.err = err; errors.Is(err, io.ErrUnexpectedEOF) {
		t.err = errors.New("the file is cut short")
	}
	text := room[:n]
	if n > 0 && !t.keepsCR && (t.afterCR || bytes.IndexByte(text, '\r') >= 0) {
		if t.afterCR {
			text = bytes.TrimPrefix(text, []byte("\n"))
		}
		t.afterCR = room[n-1] == '\r'
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
		n = copy(room, text)
	}
	t.kept = t.kept[:len(t.kept)+n]
	return true
}

// failure returns the error that ended the input early, if any.
func (t *textBuffer) failure() error {
	if errors.Is(t.err, io.EOF) {
		return nil
	}
	return t.err
}

// peek returns the next n bytes, or all that are left.
func (t *textBuffer) peek(n int) ([]byte, error) {
	for len(t.kept) < n {
		if !t.fill() {
			return t.kept, t.failure()
		}
	}
	return t.kept[:n], nil
}

func (t *textBuffer) Read(p []byte) (int, error) {
	if t.handed > MaxRowBytes {
		return 0, errRowTooLong
	}
	for t.handed == len(t.kept) {
		if !t.fill() {
			return 0, t.err
		}
	}
	n := copy(p[:min(len(p), readBytes)], t.kept[t.handed:])
	t.handed += n
	return n, nil
}

// take removes n bytes, which stay valid, and returns them with the line on which they start.
func (t *textBuffer) take(n int) (text []byte, line int) {
	text, line = t.kept[:n:n], t.line
	t.kept, t.handed = t.kept[n:], max(t.handed-n, 0)
	t.line += bytes.Count(text, []byte("\n"))
	return text, line
}

// takeLine removes a line. Of one that is too long it returns only the start, with errRowTooLong.
func (t *textBuffer) takeLine() (text []byte, line int, err error) {
	var start []byte
	for searched := 0; ; {
		end := bytes.IndexByte(t.kept[searched:], '\n')
		if end >= 0 {
			text, line = t.take(searched + end + 1)
			break
		}
		if searched = len(t.kept); searched > MaxRowBytes {
			if text, _ = t.take(searched); start == nil {
				start = text
			}
			searched = 0
		}
		if !t.fill() {
			if t.failure() != nil || searched == 0 && start == nil {
				return nil, t.line, t.err
			}
			text, line = t.take(searched)
			break
		}
	}
	if start != nil {
		return start, line, errRowTooLong
	}
	if len(text) > MaxRowBytes {
		return text, line, errRowTooLong
	}
	return text, line, nil
}

// garbled reports whether text came from bytes that are not valid in their encoding.
func (t *textBuffer) garbled(text []byte) bool {
	return !utf8.Valid(text) || t.decoded && bytes.Contains(text, []byte("\uFFFD"))
}
