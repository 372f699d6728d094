package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// headBytes is how much of a text is searched for its format and header.
	headBytes     = 256 << 10
	byteOrderMark = "\uFEFF"
)

var (
	// jsonValues starts an array, or an object that spans lines.
	jsonValues = regexp.MustCompile(`^\s*(\[\s*[{\]]|\{[ \t]*\n\s*")`)
	// afterRemark is a JSON array under a comment or a Markdown fence, which would otherwise be taken for CSV.
	afterRemark = regexp.MustCompile("^\\s*((//|/\\*|#|```).*\n\\s*)+\\[\\s*\\{")
	// jsonLines has an object on its first line, or on one of the next if the first is damaged.
	jsonLines = regexp.MustCompile(`^\s*(.*\n\s*){0,3}\{\s*["}]|^\s*\{`)
)

// Open reads CSV, JSON Lines, a JSON array or a workbook, gzipped or not. The content tells which.
func Open(file io.Reader, options Options) (Reader, error) {
	if options.Escapes != "" && options.Escapes != MySQLEscapes && options.Escapes != NoEscapes {
		return nil, fmt.Errorf("--escapes is %s or %s", MySQLEscapes, NoEscapes)
	}
	in := bufio.NewReader(file)
	if startsWith(in, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("gzip: %w", err)
		}
		in = bufio.NewReader(unzipped)
	}
	switch {
	case startsWith(in, "PK\x03\x04"):
		return openWorkbook(in, options)
	case startsWith(in, "\xd0\xcf\x11\xe0"):
		return nil, errors.New("this is an .xls or password-protected workbook; save it as plain .xlsx or CSV")
	}
	text, err := newTextBuffer(in, options.Encoding)
	if err != nil {
		return nil, err
	}
	text.keepsCR = options.Escapes == MySQLEscapes
	return openText(text, options)
}

func openText(text *textBuffer, options Options) (Reader, error) {
	head, err := text.peek(headBytes)
	if err != nil {
		return nil, err
	}
	wrapped, err := findWrapped(head, options)
	switch {
	case err != nil:
		return nil, err
	case wrapped > 0:
		return openWrapped(text, wrapped, options)
	case emptyWrapper.Match(head):
		text.take(len(head))
		return &jsonLineReader{text: text}, nil
	case afterRemark.Match(head):
		return nil, errors.New("a comment or a code fence stands before the JSON array; remove it")
	case jsonValues.Match(head):
		return newJSONValues(text), nil
	case len(bytes.TrimSpace(head)) == 0 && len(head) < headBytes:
		return nil, errors.New("the file is empty; one with no rows still needs its header, or [] in JSON")
	}
	reader, err := openCSV(text, head, options)
	if errors.Is(err, ErrNoHeader) && jsonLines.Match(head) {
		return &jsonLineReader{text: text}, nil
	}
	if errors.Is(err, ErrNoHeader) && !errors.Is(err, errEncoding) && options.List != nil {
		return openList(text, head, options.List)
	}
	return reader, err
}

func startsWith(in *bufio.Reader, magic string) bool {
	head, _ := in.Peek(len(magic)) // The next read meets the same error.
	return string(head) == magic
}

func newTextBuffer(in *bufio.Reader, label string) (*textBuffer, error) {
	var decoder transform.Transformer = transform.Nop
	if label != "" {
		if label == "cp932" || label == "CP932" {
			label = "shift_jis"
		}
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, fmt.Errorf("%q is not a known encoding; try shift_jis, euc-jp, utf-16le or windows-1252", label)
		}
		decoder = encoding.NewDecoder()
		if encoding == japanese.ShiftJIS {
			decoder = withUserCharacters{decoder}
		}
	}
	decoded := label != "" || startsWith(in, "\xff\xfe") || startsWith(in, "\xfe\xff")
	source := transform.NewReader(in, unicode.BOMOverride(decoder))
	return &textBuffer{source: source, decoded: decoded, line: 1}, nil
}
