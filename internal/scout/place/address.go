package place

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestName is the most bytes that a built-in name has.
const longestName = 48

var (
	postalCode = regexp.MustCompile(`^〒?\s*\d{3}-?\d{4}\s*`)
	// harmless are the words that can follow a short name and leave it the same place.
	harmless = regexp.MustCompile(`^(?:\s|の|地方|エリア|地域|地区|圏|内|全域|全般|一円|各地|各|近郊|周辺|近辺|本社|本店|支社|支店|営業所|` +
		`事業所|拠点|工場|オフィス|駅|勤務|希望|のみ|限定|など|ほか|他|どこでも|area|region|office|hq|only)*$`)
	// official are the endings of names that cannot be the start of another word.
	official = []string{"東京都", "道", "府", "県", "市", "区", "郡", "町", "村", wholeCountry, " shi", " ku", " ken"}
)

func isOfficial(name string) bool {
	return slices.ContainsFunc(official, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// readAddress returns the areas that some text names from its start. Each name narrows the one before it, as in
// 東京都渋谷区, and a street is ignored. A name that could be in several places is first looked for in near.
func (g *gazetteer) readAddress(text string, near *area) []*area {
	text = spellingOf(postalCode.ReplaceAllString(text, ""))
	var first address
	for ; near != nil && near.kind != kindRegion && first.areas == nil; near = near.parents[0] {
		first = g.readFirst(text, near)
	}
	if first.areas == nil {
		first = g.readFirst(text, nil)
	}
	found := first.areas
	for next := first; next.more != ""; found = append(found, next.areas...) {
		next = g.readFirst(next.more, nil)
	}
	return found
}

// readInside returns the areas inside outer that the first address in a text names.
func (g *gazetteer) readInside(text string, outer *area) []*area {
	return g.readFirst(spellingOf(text), outer).areas
}

// address is the first place in a text. If another follows it, more is the text from there on.
type address struct {
	areas []*area
	more  string
}

// names yields each name of an area inside outer that a text starts with, the longest first.
func (g *gazetteer) names(text string, outer *area) iter.Seq2[string, []*area] {
	return func(yield func(string, []*area) bool) {
		for end := min(len(text), longestName); end > 0; end-- {
			if splitsWord(text[:end], text[end:]) {
				continue
			}
			if found := g.lookUp(text[:end], outer); found != nil && !yield(text[:end], found) {
				return
			}
		}
	}
}

func (g *gazetteer) readFirst(text string, outer *area) address {
	text = strings.TrimSpace(text)
	for name, found := range g.names(text, outer) {
		if first := g.readRest(found, name, text[len(name):], outer); first.areas != nil {
			return first
		}
	}
	return address{}
}

// readRest returns what a name means together with the text after it, which may make it no name at all.
func (g *gazetteer) readRest(found []*area, name, rest string, outer *area) address {
	k, isCode := found[0].kind, unicode.IsDigit(rune(name[len(name)-1]))
	switch {
	case k == kindTown && outer == nil && !isOfficial(name) && !isCode:
		// Many towns share their short names with better known neighbourhoods of cities.
		return address{}
	case harmless.MatchString(rest):
		return address{areas: found}
	}
	for _, a := range found {
		if inner := g.readFirst(strings.TrimPrefix(rest, "内"), a); inner.areas != nil {
			return inner
		}
	}
	spaced, more := strings.HasPrefix(rest, " "), strings.TrimLeft(rest, " とやか")
	for nextName, next := range g.names(more, nil) {
		// After a full address, a short name or a town's is more likely a street than another place.
		isCity := next[0].kind < kindTown && isOfficial(nextName)
		mayFollow := next[0].kind <= kindPrefecture || isCity || !isOfficial(name)
		if spaced && mayFollow || k == kindPrefecture && next[0].kind == kindPrefecture {
			return address{found, more}
		}
	}
	if isOfficial(name) || spaced && !isCode && (k == kindPrefecture || outer != nil) {
		return address{areas: found}
	}
	return address{}
}

// splitsWord reports whether a cut would fall inside a character, a number or a word in Latin letters.
func splitsWord(before, after string) bool {
	if after == "" {
		return false
	}
	isAlphanumeric := func(b byte) bool {
		return b < utf8.RuneSelf && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)))
	}
	last := before[len(before)-1]
	return !utf8.RuneStart(after[0]) || last == ' ' || isAlphanumeric(last) && isAlphanumeric(after[0])
}
