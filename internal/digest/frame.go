package digest

import (
	"bytes"
	"encoding/binary"
	"errors"
	htmltemplate "html/template"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Running templates is most of a mail's cost, and mails differ only in a few texts. So a template is run once for each
// shape of mail, with blanks in place of those texts. The result is a frame, and a mail only fills in its blanks.
//
// A template can print a blank, and ask whether it is empty, which is part of the shape. Anything else is an error.
// Such a template gets no frames, and is run for each mail.

// blank stands for a text, and is nil for an empty one. It is a function because a template can neither compare nor
// measure one. Calling it gives the marker that is printed.
type blank func() string

func (b blank) String() string {
	if b == nil {
		return ""
	}
	return b()
}

// textKind says what a text is, and so where in a page it may go.
type textKind uint8

const (
	plain textKind = iota
	// link is an http, https or mailto URL.
	link
	// markup is the result of another template of the same layout.
	markup
)

// form collects the texts that one run of a template would print, in an order that its shape decides.
type form struct {
	shape []byte
	texts []string
	kinds []textKind
	// marking is set in a form from which a frame is made. Only that gives out markers, which printed counts.
	marking bool
	printed int
}

var spareForms = sync.Pool{New: func() any { return new(form) }}

func takeForm() *form {
	f, _ := spareForms.Get().(*form)
	f.shape, f.texts, f.kinds = f.shape[:0], f.texts[:0], f.kinds[:0]
	return f
}

func (f *form) giveBack() { spareForms.Put(f) }

// add takes the next text, and returns its stand-in.
func (f *form) add(kind textKind, text string) blank {
	if text == "" {
		f.shape = append(f.shape, 0)
		return nil
	}
	n := len(f.texts)
	f.shape, f.texts, f.kinds = append(f.shape, 1), append(f.texts, text), append(f.kinds, kind)
	if !f.marking {
		return nil
	}
	return func() string {
		f.printed++
		return "BLANK" + strconv.Itoa(n) + probe + "KNALB"
	}
}

// note adds to the shape a number that the template may see.
func (f *form) note(n int) { f.shape = binary.AppendVarint(f.shape, int64(n)) }

// addAll takes a list of plain texts.
func (f *form) addAll(texts []string) (standIns []blank) {
	f.note(len(texts))
	for _, text := range texts {
		if b := f.add(plain, text); f.marking {
			standIns = append(standIns, b)
		}
	}
	return standIns
}

// What html/template makes of a marker's probe shows how it would escape the text in that place.
const probe, probeAsText, probeAsLink = `<" é/`, `&lt;&#34; é/`, `%3c%22%20%c3%a9/`

var marker = regexp.MustCompile(`BLANK(\d+)(.*?)KNALB`)

// escaping is how a text is written into a page. A text that has none of the special bytes needs none.
type escaping struct {
	special  [256]bool
	template *htmltemplate.Template
	// prefix and suffix are what the template writes around the text.
	prefix, suffix string
}

func newEscaping(isSpecial func(rune) bool, prefix, suffix string) *escaping {
	parsed := htmltemplate.Must(htmltemplate.New("").Parse(prefix + "{{.}}" + suffix))
	e := &escaping{template: parsed, prefix: prefix, suffix: suffix}
	for b := range e.special {
		e.special[b] = isSpecial(rune(b))
	}
	return e
}

var (
	asText = newEscaping(isSpecialInText, "", "")
	asLink = newEscaping(isSpecialInLink, `<a href="`, `">`)
)

func isSpecialInText(r rune) bool { return strings.ContainsRune("\x00\"&'+<>", r) }

func isSpecialInLink(r rune) bool {
	isWord := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
	return !isWord && !strings.ContainsRune("-._:/?=", r)
}

func (e *escaping) changes(text string) bool {
	for i := range len(text) {
		if e.special[text[i]] {
			return true
		}
	}
	return false
}

func (e *escaping) write(out *bytes.Buffer, text string) error {
	if e == nil || !e.changes(text) {
		out.WriteString(text)
		return nil
	}
	var page strings.Builder
	err := e.template.Execute(&page, text)
	out.WriteString(strings.TrimSuffix(strings.TrimPrefix(page.String(), e.prefix), e.suffix))
	return err
}

// frame is what a template writes for one shape.
type frame struct {
	gaps []gap
	end  string
}

// gap is a place for one of a form's texts, and what comes before it.
type gap struct {
	before   string
	text     int
	escaping *escaping
}

var errNoFrame = errors.New("the template does more with a text than print it")

// newFrame cuts what a template wrote for a form's stand-ins at their markers.
func newFrame(written string, f *form) (*frame, error) {
	found, start := marker.FindAllStringSubmatchIndex(written, -1), 0
	if len(found) != f.printed {
		return nil, errNoFrame
	}
	made := &frame{}
	for _, at := range found {
		n, err := strconv.Atoi(written[at[2]:at[3]])
		if err != nil || n >= len(f.texts) {
			return nil, errNoFrame
		}
		next := gap{before: written[start:at[0]], text: n}
		switch seen, kind := written[at[4]:at[5]], f.kinds[n]; {
		case seen == probe, seen == probeAsText && kind == markup && !endsInTag(written[:at[0]]):
		case seen == probeAsText && kind != markup:
			next.escaping = asText
		case seen == probeAsLink && kind == link:
			next.escaping = asLink
		default:
			return nil, errNoFrame
		}
		made.gaps, start = append(made.gaps, next), at[1]
	}
	made.end = written[start:]
	return made, nil
}

func endsInTag(page string) bool {
	return strings.LastIndexByte(page, '<') > strings.LastIndexByte(page, '>')
}

func (fr *frame) fill(out *bytes.Buffer, texts []string) error {
	for _, gap := range fr.gaps {
		out.WriteString(gap.before)
		if err := gap.escaping.write(out, texts[gap.text]); err != nil {
			return err
		}
	}
	out.WriteString(fr.end)
	return nil
}
