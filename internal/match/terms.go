package match

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"scoutmail/internal/scout"
	"scoutmail/internal/spelling"
)

// Scores compare prose by its terms: stemmed words, katakana words, and pairs of kanji. Unlike a keyword
// condition a score need not be exact, so this takes no dictionary, and reads a pool in a second or two.

// termBits is the width of a term's hash.
const termBits = 22

// term is the hash of a word or of a pair of kanji.
type term uint32

type script uint8

const (
	separator script = iota // hiragana too, which is mostly grammar
	letter
	digit
	suffix // + and #, which belong to a word they follow
	katakana
	kanji
	hiragana // only in titles and skills
	unfolded // folds only together with its neighbours
)

type character struct {
	folded uint16
	script script
}

// characters folds and classifies the Basic Multilingual Plane.
var characters = sync.OnceValue(func() *[1 << 16]character {
	var table [1 << 16]character
	for r := range rune(len(table)) {
		text := scout.Fold(string(r))
		folded, size := utf8.DecodeRuneInString(text)
		switch {
		case size == 0:
		case size < len(text) || folded > 0xFFFF || unicode.Is(unicode.Mn, folded):
			table[r].script = unfolded
		default:
			table[r] = character{uint16(folded), scriptOf(folded)}
		}
	}
	return &table
})

func scriptOf(r rune) script {
	switch {
	case r == '+' || r == '#':
		return suffix
	case r == 'ー' || unicode.Is(unicode.Katakana, r):
		return katakana
	case unicode.Is(unicode.Han, r):
		return kanji
	case unicode.IsDigit(r):
		return digit
	case unicode.IsLetter(r) && !unicode.Is(unicode.Hiragana, r):
		return letter
	}
	return separator
}

// termReader splits prose into terms. It serves one goroutine.
type termReader struct {
	respells bool
	text     []rune
	chars    []uint16
	loanword []uint16
	words    []unstemmed
	row      []term
	// Few terms begin an alias, and mayBegin rules out most others quickly.
	aliases  rewrites[term]
	mayBegin [1 << 13]bool
}

// unstemmed is a word whose term belongs at a place among a text's.
type unstemmed struct {
	at      int
	hash    uint64
	letters []uint16
}

func newTermReader(a *aliases) *termReader {
	t := &termReader{respells: a.Spellings}
	t.aliases = newRewrites(a.Groups, func(name string) []term { return t.split(nil, name, false) })
	for first := range t.aliases {
		t.mayBegin[int(first)%len(t.mayBegin)] = true
	}
	return t
}

// read appends the terms of text.
func (t *termReader) read(terms []term, text string) []term {
	t.row = t.split(t.row[:0], text, false)
	row, copied := t.row, 0
	for at := 0; at < len(row); at++ {
		if t.mayBegin[int(row[at])%len(t.mayBegin)] {
			to, used := t.aliases.next(row[at:])
			terms = append(append(terms, row[copied:at]...), to...)
			copied, at = at+used, at+used-1
		}
	}
	return append(terms, row[copied:]...)
}

func (t *termReader) split(terms []term, text string, folded bool) []term {
	table, start := characters(), len(terms)
	chars, first, current := t.chars[:0], 0, separator
	t.words = t.words[:0]
	if t.respells {
		t.text = spelling.AppendUnified(t.text[:0], text)
	} else {
		t.text = []rune(text)
	}
	for _, r := range t.text {
		var c character
		if r <= 0xFFFF {
			c = table[r]
		}
		if c.script != current {
			if c.script == unfolded && !folded {
				return t.split(terms[:start], scout.Fold(text), true)
			}
			// After a letter or two, a digit is part of a name (S3, k8s). After more it is a version.
			if current != letter || c.script != suffix && (c.script != digit || len(chars)-first > 2) {
				if current != separator {
					terms = t.endRun(terms, chars[first:], current)
				}
				first, current = len(chars), c.script
			}
		}
		if current != separator {
			chars = append(chars, c.folded)
		}
	}
	terms, t.chars = t.endRun(terms, chars[first:], current), chars
	// Looked up in a loop of their own, the words' reads from memory overlap.
	for _, w := range t.words {
		terms[w.at] = stemTerm(w.hash, w.letters)
	}
	return terms
}

// endRun appends the terms of characters of one script. That of a word is left to be filled in.
func (t *termReader) endRun(terms []term, run []uint16, s script) []term {
	switch s {
	case letter:
		t.words = append(t.words, unstemmed{len(terms), hashRun(run), run})
		return append(terms, 0)
	case katakana:
		if t.respells {
			t.loanword = spelling.AppendLoanword(t.loanword[:0], run)
			run = t.loanword
		}
		// A score need not be exact, so even a short word loses its final long vowel.
		for len(run) > 1 && run[len(run)-1] == 'ー' {
			run = run[:len(run)-1]
		}
		return append(terms, termOf(hashRun(run)))
	case kanji:
		for i := range max(len(run)-1, 1) {
			terms = append(terms, termOf(hashRun(run[i:min(i+2, len(run))])))
		}
	}
	return terms
}

// hashRun is FNV-1a over characters.
func hashRun[C uint16 | rune](run []C) uint64 {
	hash := uint64(14695981039346656037)
	for _, c := range run {
		hash = (hash ^ uint64(c)) * 1099511628211
	}
	return hash
}

func termOf(hash uint64) term { return term(hash * 0x9E3779B97F4A7C15 >> (64 - termBits)) }
