package value

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// element is what an HTML element does to the text that a reader sees.
type element uint8

const (
	inline element = iota + 1
	cell
	lineBreak
	block
	paragraph
	hidden
)

var elements = func() map[string]element {
	byName := map[string]element{}
	for kind, names := range map[element]string{
		inline: "a abbr b bdi bdo big body button cite code col colgroup del dfn em embed font head html i iframe " +
			"img input ins kbd label link mark meta nobr o:p path picture q rb ruby s samp small source span strike " +
			"strong sub sup svg tbody tfoot thead time tt u var video wbr",
		cell:      "td th",
		lineBreak: "br",
		block: "address article aside caption center dd details div dl dt figcaption figure footer form header hr " +
			"li main nav ol section summary table tr ul",
		paragraph: "blockquote h1 h2 h3 h4 h5 h6 p pre",
		hidden:    "noscript rp rt script style title xml",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}()

var (
	// tagPattern is for what follows a <. The first attribute needs a value, so "a<b and c>d" has no tag.
	tagPattern = regexp.MustCompile(`^(/?)([a-zA-Z][a-zA-Z0-9:]*)` +
		`(\s+(?:[\w:-]+\s*=|nowrap|noshade|border|controls)(?:"[^"]*"|'[^']*'|[^>])*)?\s*/?>`)
	// entity needs its semicolon, so R&D and ?a=1&copy=2 have none.
	entity = regexp.MustCompile(`&(?:[a-zA-Z][a-zA-Z0-9]{1,31}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});`)
)

// Unescape replaces HTML's entities with their characters.
func Unescape(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entity.ReplaceAllStringFunc(text, func(name string) string {
		// The library would also read the &not of an unknown &notes; and leave the rest.
		if plain := html.UnescapeString(name); plain == ";" || !strings.HasSuffix(plain, ";") {
			return plain
		}
		return name
	})
}

// PlainText returns what a reader would see of text that may be HTML. Other text stays as it is.
func PlainText(text string) string {
	// Some feeds escape their HTML once more, so what the first round reveals is read again.
	for range 2 {
		if markup, isHTML := asMarkup(text); isHTML {
			return render(markup)
		}
		plain := Unescape(text)
		if plain == text {
			break
		}
		text = plain
	}
	return text
}

// asMarkup escapes each < that starts no tag, as in List<String>, which the tokenizer would drop. It also reports
// whether the text is HTML. Text that only mentions a tag, such as <div>, is not.
func asMarkup(text string) (markup string, isHTML bool) {
	if !strings.Contains(text, "<") {
		return text, false
	}
	pieces := strings.Split(text, "<")
	// An element that hides its content counts only if it ends, or it would hide all that follows.
	endsLater, commentEndsLater := map[string]bool{}, false
	for i, piece := range slices.Backward(pieces[1:]) {
		commentEndsLater = commentEndsLater || strings.Contains(piece, "-->")
		isTag, proves := readTag(piece, endsLater)
		switch {
		case isTag:
			isHTML = isHTML || proves
		case strings.HasPrefix(piece, "!--") && commentEndsLater, declaration.MatchString(piece):
			isHTML = true
		default:
			pieces[i+1] = "&lt;" + piece
			continue
		}
		pieces[i+1] = "<" + piece
	}
	return strings.Join(pieces, ""), isHTML || opensHTML.MatchString(text)
}

var (
	declaration = regexp.MustCompile(`(?i)^(!doctype|\?xml|!\[if|!\[endif)[^>]*>`)
	opensHTML   = regexp.MustCompile(`^<(p|ul|ol|li|html)>`)
)

// readTag reports whether what follows a < is a tag, and whether that proves the text to be HTML. Tags are read from
// the last to the first, and endsLater collects the names of the end tags.
func readTag(piece string, endsLater map[string]bool) (isTag, proves bool) {
	parts := tagPattern.FindStringSubmatch(piece)
	if parts == nil {
		return false, false
	}
	isEnd, written, hasAttributes := parts[1] != "", parts[2], parts[3] != ""
	name := strings.ToLower(written)
	kind := elements[name]
	switch {
	case kind == 0:
		return false, false
	case isEnd:
		endsLater[name] = true
		return true, true
	case kind == hidden:
		return endsLater[name], false
	case hasAttributes || kind == lineBreak || name == "hr":
		return true, true
	}
	// A capital with no end tag is more likely a type, as in Pair<A> or List<Link>.
	return written == name || endsLater[name] || written == "P" || written == "LI", false
}

// render returns the text of markup, with its line breaks.
func render(markup string) string {
	var (
		page   textPage
		hiding string
	)
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken && hiding == "" {
			page.write(Unescape(string(tokens.Raw())))
		}
		name, _ := tokens.TagName()
		tokens.NextIsNotRawText()
		switch role := elements[string(name)]; {
		case hiding != "":
			if kind == html.EndTagToken && string(name) == hiding {
				hiding = ""
			}
		case role == hidden && kind == html.StartTagToken:
			hiding = string(name)
		default:
			page.mark(role)
		}
	}
	return page.String()
}

// textPage holds back spaces and line breaks until more text comes, so that none is doubled or left at an end.
type textPage struct {
	strings.Builder
	space bool
	// tagBreaks come from tags. typedBreaks are those of the source, which count where no tag breaks the line.
	tagBreaks, typedBreaks int
}

func (p *textPage) mark(role element) {
	switch role {
	case cell:
		p.space = true
	case lineBreak:
		p.tagBreaks++
	case block:
		p.tagBreaks = max(p.tagBreaks, 1)
	case paragraph:
		p.tagBreaks = 2
	}
}

func (p *textPage) write(text string) {
	for _, r := range text {
		switch r {
		case '\n':
			p.typedBreaks++
		case ' ', '\t', '\r', '\u00A0':
			p.space = true
		default:
			p.separate()
			p.WriteRune(r)
		}
	}
}

func (p *textPage) separate() {
	switch breaks := cmp.Or(p.tagBreaks, p.typedBreaks); {
	case p.Len() == 0:
	case breaks > 0:
		p.WriteString("\n\n"[:min(breaks, 2)])
	case p.space:
		p.WriteByte(' ')
	}
	p.space, p.tagBreaks, p.typedBreaks = false, 0, 0
}
