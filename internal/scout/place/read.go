package place

import (
	"regexp"
	"slices"
	"strings"
)

// mention is one place that a text names.
type mention struct {
	Names
	// areas are the built-in places that it stands for. keys are those of any others.
	areas []*area
	keys  []string
	known bool
}

func mentionsOf(areas []*area) []mention {
	mentions := make([]mention, len(areas))
	for i, a := range areas {
		mentions[i] = mention{Names: a.Names, areas: []*area{a}, known: true}
	}
	return mentions
}

func areasOf(mentions []mention) (areas []*area) {
	for _, m := range mentions {
		areas = append(areas, m.areas...)
	}
	return areas
}

func isKnown(m mention) bool   { return m.known }
func isUnknown(m mention) bool { return !m.known }

var (
	slash = regexp.MustCompile(`\s*[/|;、\n]\s*`)
	// conjunction also occurs inside foreign names, so it separates only if a place beside it is known.
	conjunction = regexp.MustCompile(`\s*([・·&+~〜]|および|及び|または|又は|もしくは|\sor\s|\sand\s|\s-\s)\s*`)
	// brackets also takes what follows a note mark or a colon.
	brackets = regexp.MustCompile(`^(.*?)[(\[【<〈《「※:](.*?)(?:[)\]】>〉》」](.*))?$`)
	opening  = regexp.MustCompile(`[(\[【<〈《「※:]`)
	// exception finds what is left out in 沖縄を除く全国, 東京以外 and "Japan except Okinawa".
	exception = regexp.MustCompile(
		`(?i)^(?:(?P<left>[^()]+?)(?:以外の?|[をは]?除く)(?P<from>[^()]*)|` +
			`(?P<from>[^()]*?)\b(?:except|excluding) (?P<left>.+))$`)
	// examples marks a remark that names only some of the places that are meant.
	examples = regexp.MustCompile(`など|ほか|他|等|中心|含|本社|etc`)
)

// marks has a character of each pattern above that Japanese text may match.
const marks = "/|;、\n・·&+~〜及又おまも([【<〈《「※:以除,"

// mostBrackets bounds the time that one text takes, since each bracket may be read in more than one way.
const mostBrackets = 6

// read returns the places that a text names, in order. The text is in normal width.
func (a *Atlas) read(text string, near *area) []mention {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	if own, ok := a.own[fold(text)]; ok {
		return []mention{own}
	}
	if _, isTerritory := findTerritory(text); isTerritory {
		return unknown(text)
	}
	// Most texts are one address, and the patterns below would take most of their time.
	if hasJapanese(text) && !strings.ContainsAny(text, marks) {
		return readPlain(text, near)
	}
	if found := a.readException(text, mentionsOf(japan().find(wholeCountry, nil))); found != nil {
		return found
	}
	if pieces := splitOutsideBrackets(text, slash); len(pieces) > 1 {
		return a.readEach(pieces, near)
	}
	if len(opening.FindAllStringIndex(text, mostBrackets+1)) > mostBrackets {
		return readPlain(text, near)
	}
	if pieces := splitOutsideBrackets(text, conjunction); len(pieces) > 1 {
		if found := a.readEach(pieces, near); slices.ContainsFunc(found, isKnown) {
			return found
		}
	}
	if parts := brackets.FindStringSubmatch(text); parts != nil {
		return a.readBrackets(parts[1]+" "+parts[3], parts[2], near)
	}
	if strings.Contains(text, ",") {
		return a.readCommas(text, near)
	}
	return readPlain(text, near)
}

func readPlain(text string, near *area) []mention {
	if found := japan().readAddress(text, near); found != nil {
		return mentionsOf(found)
	}
	return unknown(text)
}

func unknown(text string) []mention {
	return []mention{{Names: Names{text, text}, keys: []string{abroadKey(text)}}}
}

// readEach reads a list, in which a place gives its context to the next, as in 大阪市北区・中央区.
func (a *Atlas) readEach(pieces []string, near *area) (all []mention) {
	for _, piece := range pieces {
		found := a.read(piece, near)
		if areas := areasOf(found); len(areas) == 1 && areas[0].kind > kindPrefecture {
			near = areas[0].parents[0]
		}
		all = append(all, found...)
	}
	return all
}

func (a *Atlas) readCommas(text string, near *area) []mention {
	names := strings.Split(text, ",")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	places := Join(names)
	if len(places) > 1 {
		if found := a.readEach(places, near); slices.ContainsFunc(found, isKnown) {
			return found
		}
	}
	// An address in English starts with its smallest part.
	slices.Reverse(names)
	if found := japan().readAddress(strings.Join(names, " "), near); found != nil && !isCountry(names[0]) {
		return mentionsOf(found)
	}
	return unknown(text)
}

// readBrackets reads a place with a remark. The remark counts only if it says which part of the place is meant,
// which place of that name, or that the work is remote.
func (a *Atlas) readBrackets(outside, inside string, near *area) []mention {
	outer := a.read(outside, near)
	if found := a.readException(inside, outer); found != nil {
		return found
	}
	areas := areasOf(outer)
	if len(areas) == 1 {
		near = areas[0]
	}
	inner := a.read(inside, near)
	if !slices.ContainsFunc(outer, isKnown) {
		if len(outer) == 0 || slices.ContainsFunc(inner, isKnown) && hasJapanese(outside) {
			return inner
		}
	}
	remarked := areasOf(inner)
	if slices.Contains(remarked, japan().byKey[Remote]) {
		return append(outer, mentionsOf(japan().find(Remote, nil))...)
	}
	if len(remarked) == 0 || slices.ContainsFunc(inner, isUnknown) || examples.MatchString(inside) {
		return outer
	}
	if !slices.ContainsFunc(remarked, func(part *area) bool { return !slices.ContainsFunc(areas, part.within) }) {
		return inner
	}
	for _, around := range remarked {
		if found := japan().readInside(outside, around); found != nil {
			return mentionsOf(found)
		}
	}
	return outer
}

// readException reads a text that leaves places out of another, which is whole unless the text names one.
// It returns nil for any other text.
func (a *Atlas) readException(text string, whole []mention) []mention {
	at := exception.FindStringSubmatchIndex(text)
	if at == nil || japan().find(text, nil) != nil {
		return nil
	}
	if from := a.read(string(exception.ExpandString(nil, "$from", text, at)), nil); len(areasOf(from)) > 0 {
		whole = from
	}
	areas := areasOf(whole)
	if len(areas) == 0 {
		return nil
	}
	left := a.read(string(exception.ExpandString(nil, "$left", text, at)), areas[0])
	if len(areasOf(left)) == 0 {
		// Nothing is known of what is left out, as in 全国(離島を除く).
		if areas[0].Japanese == wholeCountry && !strings.Contains(text, "除") {
			return unknown(text)
		}
		return whole
	}
	rest := mention{known: true}
	rest.Japanese = namesOf(whole).Japanese + "(" + namesOf(left).Japanese + "を除く)"
	rest.English = namesOf(whole).English + " except " + namesOf(left).English
	for _, from := range areas {
		rest.areas = append(rest.areas, from.without(areasOf(left))...)
	}
	if len(rest.areas) == 0 {
		return unknown(text)
	}
	return []mention{rest}
}

func splitOutsideBrackets(text string, separator *regexp.Regexp) (pieces []string) {
	start := 0
	for _, at := range separator.FindAllStringIndex(text, -1) {
		if opened(text[start:at[0]]) <= 0 {
			pieces, start = append(pieces, text[start:at[0]]), at[1]
		}
	}
	return append(pieces, text[start:])
}

func namesOf(mentions []mention) Names {
	var japanese, english []string
	for _, m := range mentions {
		japanese, english = append(japanese, m.Japanese), append(english, m.English)
	}
	return Names{strings.Join(japanese, "／"), strings.Join(english, " / ")}
}
