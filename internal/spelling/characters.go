package spelling

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"scoutmail/internal/dictionary"
)

type kind uint8

const (
	plain      kind = iota
	contextual      // its spelling depends on its neighbours, or it is dropped
	composite       // it becomes several characters, or joins the one before it
)

type character struct {
	unified rune
	kind    kind
	// mayPrecede has the kanaBit of each hiragana that follows this kanji in the beginning of a respelling.
	mayPrecede uint16
}

// kanaBit shares 16 bits among the hiragana, which is enough to spare most pairs a look-up.
func kanaBit(kana rune) uint16 { return 1 << (uint32(kana) % 16) }

type characterTable struct {
	// plane has the result of classify for the Basic Multilingual Plane.
	plane [1 << 16]character
	// standard has the character that stands for each variant.
	standard    map[rune]rune
	respellings map[beginning][]respelling
}

// lookAlikes are the characters that Unicode's normal forms leave apart, each followed by the one that stands for it.
var lookAlikes = []rune("♯#’'‘'‐-‑-‒-–-—-―-−-─-━-øoØOłlŁLđdĐDıiヂジヅズヵケヶケ𠮷吉")

var characters = sync.OnceValue(func() *characterTable {
	standard := map[rune]rune{}
	for row := range dictionary.Characters.Rows() {
		standard[firstOf(row[0])] = firstOf(row[1])
	}
	for i := 0; i < len(lookAlikes); i += 2 {
		standard[lookAlikes[i]] = lookAlikes[i+1]
	}
	table := &characterTable{standard: standard, respellings: readRespellings(standard)}
	followers := map[rune]uint16{}
	for key := range table.respellings {
		kana := slices.IndexFunc(key[:], IsHiragana)
		followers[key[kana-1]] |= kanaBit(key[kana])
	}
	for r := range rune(len(table.plane)) {
		c := classify(r, standard)
		c.mayPrecede = followers[c.unified]
		table.plane[r] = c
	}
	return table
})

func (t *characterTable) lookUp(r rune) character {
	if r < rune(len(t.plane)) {
		return t.plane[r]
	}
	return classify(r, t.standard)
}

func classify(r rune, standard map[rune]rune) character {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return character{unified: dropped, kind: contextual}
	}
	normal := norm.NFKC.String(string(beforeNormalising(r)))
	first, size := utf8.DecodeRuneInString(normal)
	switch {
	case '\u0300' <= first && first <= '\u036f': // an accent
		return character{unified: dropped, kind: composite}
	case size < len(normal) || !norm.NFKC.PropertiesString(normal).BoundaryBefore():
		return character{unified: r, kind: composite}
	case unicode.Is(unicode.Latin, first):
		first = firstOf(norm.NFD.String(normal))
	}
	if to, ok := standard[first]; ok {
		first = to
	}
	if strings.ContainsRune(contextualKatakana+numerals, first) {
		return character{unified: first, kind: contextual}
	}
	return character{unified: first, kind: plain}
}

// beforeNormalising mends what NFKC would get wrong.
func beforeNormalising(r rune) rune {
	switch {
	// These would become part of the word beside them: Java™, ①Python, SQL¹.
	case r == '™' || r == '℠' || r >= '²' && r < '々' && unicode.Is(unicode.No, r):
		return '*'
	// A voicing mark that was typed by itself would get a space before it.
	case r == '゛':
		return '\u3099'
	case r == '゜':
		return '\u309a'
	default:
		return r
	}
}

func firstOf(text string) rune {
	first, _ := utf8.DecodeRuneInString(text)
	return first
}

// IsHiragana reports whether r is a hiragana letter.
func IsHiragana(r rune) bool { return 'ぁ' <= r && r <= 'ゖ' }

// IsKatakana reports whether r is a katakana letter or the long vowel mark.
func IsKatakana(r rune) bool { return 'ァ' <= r && r <= 'ヺ' || r == 'ー' }

// IsKanji reports whether r is a kanji, or a mark that is read as one.
func IsKanji(r rune) bool {
	return '一' <= r && r <= '龥' || r == '〇' || r >= '々' && unicode.Is(unicode.Han, r) && unicode.IsLetter(r)
}
