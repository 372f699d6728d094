package solr

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"scoutmail/internal/scout"
)

// Kuromoji finds the words of Japanese, but drops symbols and splits letters from digits, so C++ and C# become C.
// So all other words are cut here, and spelled in ASCII letters alone, which Kuromoji leaves whole. Folded text has no
// capitals, so they are free to stand for the rest. No query syntax survives this.

// analysisRules is part of AnalysisVersion. Raise it with any change to what this file produces.
const analysisRules = "2"

const (
	formSeparator = "X"   // between the forms of one word; the schema splits on it
	pause         = "。B。" // a word that stands for punctuation, so that no phrase runs across it
	maxSpelling   = 100   // Kuromoji cuts at 1,024 letters, which all forms of a word must fit
	maxVersions   = 3     // python3.11.2 is also python, python3 and python3.11
)

// analyzeText prepares a document's text: a value per line, since no phrase spans two values.
func analyzeText(items []string) []string {
	var values []string
	for _, item := range items {
		for line := range strings.FieldsFuncSeq(item, isLineBreak) {
			if value := analyze(line, true); value != "" {
				values = append(values, value)
			}
		}
	}
	return values
}

// analyzeTerm prepares a keyword. It gives "" if there is no word in it.
func analyzeTerm(term string) string {
	return analyze(term, false)
}

func analyze(line string, allForms bool) string {
	text := []rune(strings.Map(unify, scout.Fold(strings.Map(blankOrnament, line))))
	out := make([]byte, 0, len(line)*3/2)
	gap := 0 // where the last word ended
	for at := 0; at < len(text); {
		end := at
		for end < len(text) && isJapanese(text[end]) {
			end++
		}
		if end == at && !startsWord(text, at) {
			at++
			continue
		}
		if gap > 0 {
			out = append(out, separator(text[gap-1], text[gap:at], text[at])...)
		}
		if end > at {
			out = append(out, cutLoanwords(string(text[at:end]))...)
		} else {
			end = wordEnd(text, at)
			out = appendSpelling(out, text[at:end])
			if allForms {
				for _, form := range shorterForms(text, at, end) {
					out = appendSpelling(append(out, formSeparator...), form)
				}
			}
		}
		at, gap = end, end
	}
	return string(out)
}

// separator says whether a phrase may run across the gap between two words.
func separator(before rune, gap []rune, after rune) string {
	spaces := !strings.ContainsFunc(string(gap), func(r rune) bool { return !unicode.IsSpace(r) })
	switch {
	case len(gap) == 0 && isJapanese(before) != isJapanese(after):
		return ""
	case isKatakana(before) && isKatakana(after) && (spaces || string(gap) == "・"):
		return " "
	case isJapanese(before) && isJapanese(after):
		return pause // Japanese uses a space only to part one thing from another
	case spaces || len(gap) == 1 && (gap[0] == '-' || gap[0] == '_'):
		return " "
	default:
		return pause
	}
}

// startsWord counts a leading dot as part of the word (.net), and likewise the apostrophe of "master's".
func startsWord(text []rune, at int) bool {
	switch text[at] {
	case '.':
		return isLetter(runeAt(text, at+1))
	case '\'':
		return isLetter(runeAt(text, at-1)) && isLoneLetter(text, at+1)
	default:
		return isAlphanumeric(text[at])
	}
}

func wordEnd(text []rune, start int) int {
	for at := start + 1; ; at++ {
		last, this, next := text[at-1], runeAt(text, at), runeAt(text, at+1)
		var joins bool
		switch this {
		case '.': // 3.11
			joins = isDigit(last) && isDigit(next)
		case '&': // r&d and at&t, but not java&go
			joins = isLetter(last) && isLetter(next) && (isLoneLetter(text, at-1) || isLoneLetter(text, at+1))
		case '-': // objective-c
			joins = isLetter(last) && isLoneLetter(text, at+1) && !isLoneLetter(text, at-1) &&
				!isSign(runeAt(text, at+2))
		case '#': // c#
			joins = isLoneLetter(text, at-1)
		case '+': // c++ and security+, but not java+go
			joins = isLetter(last) && !isAlphanumeric(next) || last == '+' && runeAt(text, at-2) != '+'
		default:
			joins = isDigit(this) || isLetter(this) && !isSign(last)
		}
		if !joins {
			return at
		}
	}
}

// shorterForms returns the other keywords that find the word at text[start:end].
func shorterForms(text []rune, start, end int) [][]rune {
	word := text[start:end]
	var forms [][]rune
	if at := versionStart(word); at > 0 {
		forms = append(forms, word[:at])
		for ; at < len(word) && len(forms) < maxVersions; at++ {
			if !isDigit(word[at]) {
				forms = append(forms, word[:at])
			}
		}
	}
	if last := len(word) - 1; last > 1 && word[last] == '+' && word[last-1] != '+' {
		forms = append(forms, word[:last])
	}
	if word[0] == '.' && mayEndSentence(runeAt(text, start-1)) {
		for _, form := range append(forms, word) {
			forms = append(forms, form[1:])
		}
	}
	return forms
}

// versionStart returns where a version number begins (java8, c++17, oracle19c), or 0 (b2b, log4j, 2024).
func versionStart(word []rune) int {
	end, shortestName := len(word), 1
	if isLetter(word[end-1]) {
		end, shortestName = end-1, 4
	}
	at := end
	for at > 0 && (isDigit(word[at-1]) || word[at-1] == '.') {
		at--
	}
	if at == end || at < shortestName {
		return 0
	}
	return at
}

// mayEndSentence tells whether a dot after r could be a full stop with no space behind it. It cannot after a particle.
func mayEndSentence(r rune) bool {
	const particles = "とやのではがをにも"
	return isAlphanumeric(r) || isSign(r) || r == '.' || r == ')' ||
		isJapanese(r) && !strings.ContainsRune(particles, r)
}

func appendSpelling(out []byte, word []rune) []byte {
	start := len(out)
	for _, r := range word {
		if 'a' <= r && r <= 'z' {
			out = append(out, byte(r))
		} else {
			out = appendNumber(append(out, 'U'), uint64(r))
		}
	}
	if len(out)-start > maxSpelling {
		return appendNumber(append(out[:start:start], 'Z'), xxhash.Sum64(out[start:]))
	}
	return out
}

// appendNumber writes n in base 16, with the digits A to P.
func appendNumber(out []byte, n uint64) []byte {
	for ; n > 0; n /= 16 {
		out = append(out, 'A'+byte(n%16))
	}
	return out
}

// blankOrnament hides the signs that folding would turn into part of the word beside them: Java™, ①Python, SQL¹.
func blankOrnament(r rune) rune {
	if r == '™' || r == '℠' || r >= '²' && r < '々' && unicode.Is(unicode.No, r) {
		return '*'
	}
	return r
}

// unify maps the look-alikes that folding leaves apart, and drops what is invisible.
func unify(r rune) rune {
	switch {
	case r < utf8.RuneSelf || isEveryday(r):
		return r
	case r == '♯':
		return '#'
	case r == '’':
		return '\''
	case r == '‐' || r == '−' || r == '–':
		return '-'
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	default:
		return r
	}
}

func runeAt(text []rune, at int) rune {
	if at < 0 || at >= len(text) {
		return ' '
	}
	return text[at]
}

func isLineBreak(r rune) bool {
	return '\n' <= r && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func isKatakana(r rune) bool { return 'ァ' <= r && r <= 'ヺ' || r == 'ー' }

func isJapanese(r rune) bool {
	return isEveryday(r) ||
		r >= '々' && (r == '〇' || unicode.In(r, unicode.Hiragana, unicode.Han, unicode.Katakana) && unicode.IsLetter(r))
}

// isEveryday matches the common Japanese characters, which then need no search of Unicode's tables.
func isEveryday(r rune) bool {
	return 'ぁ' <= r && r <= 'ん' || isKatakana(r) || '一' <= r && r <= '龥'
}

func isLetter(r rune) bool       { return !isJapanese(r) && (unicode.IsLetter(r) || unicode.IsMark(r)) }
func isDigit(r rune) bool        { return unicode.IsDigit(r) }
func isSign(r rune) bool         { return r == '+' || r == '#' }
func isAlphanumeric(r rune) bool { return isLetter(r) || isDigit(r) }

func isLoneLetter(text []rune, at int) bool {
	return isLetter(runeAt(text, at)) && !isAlphanumeric(runeAt(text, at-1)) && !isAlphanumeric(runeAt(text, at+1))
}
