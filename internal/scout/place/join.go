package place

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// mostJoined is the most items that make up one place.
const mostJoined = 50

// Join mends a list that was cut at every comma: it puts "Portland" and "ME" together again, the two ends of
// a bracket, and the wards of one city. Other lists are returned as they are.
func Join(items []string) []string {
	if len(items) < 2 || !slices.ContainsFunc(items, mayBeCut) {
		return items
	}
	joined := make([]string, 0, len(items))
	for len(items) > 0 {
		place, used := items[0], 1
		for used < min(len(items), mostJoined) {
			if opened(place) > 0 && closes(items[used:min(len(items), mostJoined)]) {
				place += "、" + items[used]
			} else if liesIn(items[used-1], items[used]) {
				place += ", " + items[used]
			} else if isWardBeside(items[0], items[used]) {
				place += "・" + items[used]
			} else {
				break
			}
			used++
		}
		joined, items = append(joined, place), items[used:]
	}
	return joined
}

func mayBeCut(item string) bool {
	return !hasJapanese(item) || opened(item) != 0 || strings.HasSuffix(item, "区")
}

// isWardBeside reports whether name is that of another ward in the city of a ward, as 中央区 is after 大阪市北区.
func isWardBeside(ward, name string) bool {
	if !strings.HasSuffix(ward, "区") || !strings.HasSuffix(name, "区") || !strings.Contains(ward, "市") {
		return false
	}
	found := japan().readInside(ward, nil)
	return len(found) == 1 && found[0].kind == kindWard && japan().find(name, found[0].parents[0]) != nil
}

func isOpening(r rune) bool { return strings.ContainsRune("(（[［【<＜〈《「", r) }
func isClosing(r rune) bool { return strings.ContainsRune(")）]］】>＞〉》」", r) }

// opened returns how many more brackets a text opens than it closes.
func opened(text string) (depth int) {
	for _, r := range text {
		if isOpening(r) {
			depth++
		} else if isClosing(r) {
			depth--
		}
	}
	return depth
}

func closes(items []string) bool {
	return slices.ContainsFunc(items, func(item string) bool { return opened(item) < 0 })
}

// liesIn reports whether two items are the parts of one address in English, such as "Shibuya" and "Tokyo".
func liesIn(inner, outer string) bool {
	inner = norm.NFKC.String(inner)
	inner = strings.TrimSpace(inner[strings.LastIndexByte(inner, '/')+1:])
	outer, _, _ = strings.Cut(norm.NFKC.String(outer), "/")
	outer, _, _ = strings.Cut(outer, "(")
	if hasJapanese(inner+outer) || strings.Contains(outer, ",") || !strings.ContainsFunc(inner, unicode.IsLetter) {
		return false
	}
	g := japan()
	if around := g.find(outer, nil); around != nil && !isCountry(outer) {
		return g.readInside(inner, around[0]) != nil && !slices.Equal(g.find(inner, nil), around)
	}
	if own := g.find(inner, nil); own != nil && own[0].kind <= kindDesignatedCity {
		return false
	}
	return liesAbroadIn(inner[strings.LastIndexByte(inner, ',')+1:], outer)
}

func hasJapanese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
	})
}

func fold(text string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(text))) }
