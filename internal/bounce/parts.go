package bounce

import (
	"bytes"
	"errors"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // Servers write notices in many character sets.
	"golang.org/x/text/encoding/japanese"
)

const (
	maxDepth = 8
	maxParts = 100
	// maxPartBytes is how much of each part is read. The cause and the original's header come first.
	maxPartBytes = 128 << 10
)

// parts is a message's text, decoded and sorted by its role.
type parts struct {
	header message.Header
	// notices are for people, and may end with a copy of the original mail.
	notices []string
	// fields are for programs: a delivery status or a feedback report.
	fields []string
	// attached has everything in attached messages. It never says what happened, since a bounce that someone
	// forwards is not a bounce.
	attached []string
	seen     int
	// broken reports that some parts could not be told apart.
	broken bool
}

var errNotMail = errors.New("it is not a mail message: its header is missing or malformed")

func readParts(raw []byte) (*parts, error) {
	if bytes.HasPrefix(raw, []byte("From ")) { // Mail servers put this line before a message that they pipe.
		_, raw, _ = bytes.Cut(raw, []byte("\n"))
	}
	raw = mendHeader(bytes.TrimLeft(raw, "\r\n\uFEFF"))
	// The library's errors quote the input, so they are not passed on. It also gives one for an unknown charset.
	entity, _ := message.Read(bytes.NewReader(raw))
	if entity == nil || entity.Header.Len() == 0 {
		return nil, errNotMail
	}
	p := &parts{header: entity.Header}
	p.collect(entity, 0, false)
	if p.broken && len(p.fields) == 0 {
		// The cause may be in a part that was missed, so the whole body is read as one more text.
		_, body, _ := strings.Cut(readText(bytes.NewReader(raw)), "\n\n")
		p.notices = append(p.notices, body)
	}
	return p, nil
}

var fieldStart = regexp.MustCompile(`^[!-9;-~]+:`)

// mendHeader indents the lines of a header that were folded without an indent.
func mendHeader(raw []byte) []byte {
	var mended []byte
	read := 0
	for line := range bytes.Lines(raw) {
		if len(bytes.TrimRight(line, "\r\n")) == 0 {
			break
		}
		if read > 0 && !fieldStart.Match(line) {
			mended = append(mended, ' ')
		}
		mended = append(mended, line...)
		read += len(line)
	}
	return append(mended, raw[read:]...)
}

// collect keeps whatever it can read, because servers cut their reports short and break their structure.
func (p *parts) collect(entity *message.Entity, depth int, attached bool) {
	if p.seen++; depth > maxDepth {
		return
	}
	if children := entity.MultipartReader(); children != nil {
		for before := p.seen; p.seen < maxParts; {
			child, err := children.NextPart()
			if child == nil {
				p.broken = p.broken || !attached && (!errors.Is(err, io.EOF) || p.seen == before)
				return
			}
			p.collect(child, depth+1, attached)
		}
		return
	}
	mediaType := strings.ToLower(entity.Header.Get("Content-Type"))
	is := func(name string) bool { return strings.Contains(mediaType, name) }
	text := readText(entity.Body)
	switch {
	case strings.TrimSpace(text) == "", is("image/"):
	case !attached && (is("delivery-status") && !is("multipart/") || is("/feedback-report")):
		p.fields = append(p.fields, text)
	case is("/rfc822"), is("message/global"), is("message/partial"):
		p.attached = append(p.attached, text)
		if original, _ := message.Read(strings.NewReader(text)); original != nil {
			p.collect(original, depth+1, true)
		}
	case attached:
		p.attached = append(p.attached, text)
	case is("text/html"):
		p.notices = append(p.notices, html.UnescapeString(markup.ReplaceAllString(text, "\n")))
	default:
		p.notices = append(p.notices, text)
	}
}

var markup = regexp.MustCompile(`(?is)<style.*?</style>|</?[a-z][a-z0-9]*(?:\s[^>]*)?/?>`)

// readText returns what can be read of a body, with plain line ends.
func readText(body io.Reader) string {
	data, _ := io.ReadAll(io.LimitReader(body, maxPartBytes))
	if bytes.Contains(data, []byte("\x1b$B")) { // Japanese servers often leave this character set undeclared.
		if decoded, err := japanese.ISO2022JP.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// text returns a field of the message's own header, decoded if it can be.
func (p *parts) text(name string) string {
	text, _ := p.header.Text(name)
	return readText(strings.NewReader(text))
}
