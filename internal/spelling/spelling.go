// Package spelling gives the ways of writing a word one form. Keywords and scores both read text through it.
// A change to its results changes the search index: raise rulesVersion in package keyword.
package spelling

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// dropped stands for a character that has been removed, until all are removed together.
const dropped rune = -1

// Unify returns text with one spelling for each word. It keeps case, and the difference of hiragana from katakana.
func Unify(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	return string(AppendUnified(make([]rune, 0, utf8.RuneCountInString(text)), text))
}

// AppendUnified appends the characters of Unify's result.
func AppendUnified(out []rune, text string) []rune { return appendUnified(out, text, false) }

// appendUnified reads every resume of every run, so it notes the few characters that depend on their neighbours, and
// comes back to only those.
func appendUnified(out []rune, text string, normalised bool) []rune {
	table, start := characters(), len(out)
	pending := make([]int, 0, 256)
	var previous character
	for _, r := range text {
		c := table.lookUp(r)
		if c.kind != plain || previous.mayPrecede&kanaBit(r) != 0 && IsHiragana(r) {
			if c.kind == composite && !normalised {
				return appendUnified(out[:start], norm.NFKC.String(strings.Map(beforeNormalising, text)), true)
			}
			if c.unified == dropped {
				continue
			}
			pending = append(pending, len(out)-start)
		}
		out, previous = append(out, c.unified), c
	}
	chars := out[start:]
	for _, at := range pending {
		switch r := chars[at]; {
		case IsHiragana(r):
			table.unifyWord(chars, at)
		case IsKanji(r):
			unifyNumeral(chars, at)
		default:
			unifyKatakana(chars, at)
		}
	}
	return out[:start+len(compact(chars))]
}

// compact removes what is dropped. It moves whole stretches, which is faster than slices.DeleteFunc.
func compact(chars []rune) []rune {
	kept := chars[:0]
	for {
		at := slices.Index(chars, dropped)
		if at < 0 {
			return append(kept, chars...)
		}
		kept, chars = append(kept, chars[:at]...), chars[at+1:]
	}
}

// At returns the character at a place, or a space if the place is outside the text.
func At(chars []rune, at int) rune {
	if at < 0 || at >= len(chars) {
		return ' '
	}
	return chars[at]
}
