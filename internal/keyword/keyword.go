// Package keyword decides whether a keyword finds a text. It does no I/O.
//
// A text becomes lines of words, and each word has the forms that find it. A keyword becomes a few phrases, and finds
// a line that has any of them. Solr only looks these up, so Explain gives the same answers without it.
package keyword

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/dictionary"
	"scoutmail/internal/spelling"
)

// rulesVersion must be raised with any change to what Lines or Phrases return.
const rulesVersion = 4

// Version identifies the rules and the dictionaries.
func Version() string { return fmt.Sprintf("%d.%x", rulesVersion, dictionary.Checksum()) }

const (
	// pause is the form of a word that stands for punctuation, so that no phrase runs across it.
	pause = "_"
	// longestForm is in bytes. Solr cuts a longer word at 255 characters.
	longestForm = 200
)

type script uint8

const (
	other   script = iota // a pause, or a word with digits or signs, such as c++
	letters               // of any script that has spaces between its words
	number
	hiragana
	katakana
	kanji
)

// Word is one position in a line.
type Word struct {
	// Form is what the word becomes in a keyword, and OtherForms are the other keywords' forms that find it. A form
	// has only letters, digits, marks and the signs . + # & - ' _ !
	Form       string
	OtherForms []string

	// written is the word after spelling.Unify, and gap is what stands between it and the word before.
	written, gap string
	script       script
}

func (w *Word) addForm(form string) {
	if form = shorten(form); form != w.Form {
		w.OtherForms = append(w.OtherForms, form)
	}
}

func shorten(form string) string {
	if len(form) > longestForm {
		return fmt.Sprintf("#%x", xxhash.Sum64String(form))
	}
	return form
}

// Lines cuts texts into lines of words. No phrase spans two lines.
func Lines(texts []string) [][]Word {
	var lines [][]Word
	for _, text := range texts {
		for line := range strings.FieldsFuncSeq(text, isLineBreak) {
			if words := cut(line); len(words) > 0 {
				addKanjiOverlaps(words)
				addVersions(words)
				addJoins(words)
				addNames(words)
				lines = append(lines, words)
			}
		}
	}
	return lines
}

// cut finds the words of a line or a keyword.
func cut(line string) []Word {
	text := spelling.AppendUnified(nil, line)
	words := make([]Word, 0, len(text)/2+1)
	var parts []Word
	for at, gap := 0, 0; at < len(text); {
		end := at + 1
		switch s := japaneseScript(text[at]); {
		case s != other:
			for end < len(text) && japaneseScript(text[end]) == s {
				end++
			}
			parts = appendJapanese(parts[:0], string(text[at:end]), s)
		case startsWord(text, at):
			end = wordEnd(text, at)
			parts = appendParts(parts[:0], text[at:end], text[end:])
		default:
			at++
			continue
		}
		parts[0].gap = string(text[gap:at])
		if len(words) > 0 && pauses(&words[len(words)-1], &parts[0], text[end:]) {
			words = append(words, Word{Form: pause})
		}
		words = append(words, parts...)
		at, gap = end, end
	}
	readRomanNumerals(words)
	keepSelfPromotionWhole(words)
	return words
}

// pauses reports whether a phrase must stop at the gap between two words. rest is the text after the second.
func pauses(before, after *Word, rest []rune) bool {
	spaced := isSpaces(after.gap)
	switch {
	case after.gap == "":
		return false
	case before.script == katakana && after.script == katakana:
		return !spaced && after.gap != "・"
	case before.isJapanese() && after.isJapanese():
		return true // Japanese uses a space only to part one thing from another
	case spaced && after.script == number && !before.isJapanese():
		return countsUnits(rest) // Java 8 years is not Java 8
	default:
		return !spaced && after.gap != "-" && after.gap != "_"
	}
}

func (w *Word) isJapanese() bool { return w.script >= hiragana }

func isSpaces(gap string) bool { return gap != "" && strings.TrimFunc(gap, unicode.IsSpace) == "" }

func isLineBreak(r rune) bool {
	return '\n' <= r && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}
