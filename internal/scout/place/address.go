package place

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestName is the most bytes that a built-in name has.
const longestName = 48

var (
	postalCode = regexp.MustCompile(`^〒?\s*\d{3}-?\d{4}\s*`)
	// harmless are the words that can follow a short name and leave it the same place.
	harmless = regexp.MustCompile(`(?i)^(\s|の|地方|エリア|地域|地区|圏|内|全域|全般|一円|各地|各|近郊|周辺|近辺|本社|本店|支社|支店|営業所|` +
		`事業所|拠点|工場|オフィス|駅|勤務|希望|のみ|限定|など|ほか|他|どこでも|area|region|office|hq|only)*$`)
	// official are the endings of names that cannot be the start of another word.
	official = regexp.MustCompile(`(?i)(..都|道|府|県|市|区|郡|町|村|全国|[- ](shi|ku|ken))$`)
)

// readAddress returns the areas that some text names from its start. Each name narrows the one before it, as in
// 東京都渋谷区, and a street is ignored. A name that could be in several places is first looked for in near.
func (g *gazetteer) readAddress(text string, near *area) []*area {
	text = postalCode.ReplaceAllString(text, "")
	for ; near != nil && near.kind != kindRegion; near = near.parents[0] {
		if found := g.readInside(text, near); found != nil {
			return found
		}
	}
	return g.readInside(text, nil)
}

// readInside is readAddress for the areas inside outer. It tries the longest name first.
func (g *gazetteer) readInside(text string, outer *area) []*area {
	text = strings.TrimSpace(text)
	for end := min(len(text), longestName); end > 0; end-- {
		name, rest := text[:end], text[end:]
		if splitsWord(name, rest) {
			continue
		}
		if found := g.find(name, outer); found != nil {
			if found = g.readRest(found, name, rest, outer); found != nil {
				return found
			}
		}
	}
	return nil
}

// readRest returns what a name means together with the text after it, or nil if that makes it no name.
func (g *gazetteer) readRest(found []*area, name, rest string, outer *area) []*area {
	first, isOfficial, spaced := found[0], official.MatchString(name), strings.HasPrefix(rest, " ")
	isCode := unicode.IsDigit(rune(name[len(name)-1]))
	switch {
	case first.kind == kindTown && outer == nil && !isOfficial && !isCode:
		// Many towns share their short names with better known neighbourhoods of cities.
		return nil
	case harmless.MatchString(rest):
		return found
	}
	for _, a := range found {
		if inner := g.readInside(strings.TrimPrefix(rest, "内"), a); inner != nil {
			return inner
		}
	}
	if spaced {
		// After a full address, a short name is more likely a street than another city.
		next, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		if more := g.readInside(rest, nil); more != nil {
			if more[0].kind <= kindPrefecture || !isOfficial || more[0].kind < kindTown && official.MatchString(next) {
				return append(found, more...)
			}
		}
	}
	if isOfficial || spaced && !isCode && (first.kind == kindPrefecture || outer != nil) {
		return found
	}
	return nil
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
