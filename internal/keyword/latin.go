package keyword

import (
	"strings"
	"unicode"

	"scoutmail/internal/spelling"
)

// This file finds the words of all that is not Japanese. Signs matter in the names of technologies: C, C++ and C#.

// startsWord counts a leading dot as part of the word (.net), and likewise the apostrophe of "master's".
func startsWord(text []rune, at int) bool {
	switch text[at] {
	case '.':
		return isLetter(spelling.At(text, at+1))
	case '\'':
		return isLetter(spelling.At(text, at-1)) && isLoneLetter(text, at+1)
	default:
		return isAlphanumeric(text[at])
	}
}

func wordEnd(text []rune, start int) int {
	char := func(at int) rune { return spelling.At(text, at) }
	for at := start + 1; ; at++ {
		last, this, next := text[at-1], char(at), char(at+1)
		var joins bool
		switch this {
		case '.': // 3.11
			joins = isDigit(last) && isDigit(next)
		case ',': // 1,000
			joins = isDigit(last) && isDigit(next) && isDigit(char(at+2)) && isDigit(char(at+3)) && !isDigit(char(at+4))
		case '&': // r&d and at&t, but not java&go
			joins = isLetter(last) && isLetter(next) && (isLoneLetter(text, at-1) || isLoneLetter(text, at+1))
		case ' ': // r & d
			if at == start+1 && isLetter(last) && next == '&' && char(at+2) == ' ' && isLoneLetter(text, at+3) &&
				!isSign(char(at+4)) {
				return at + len(" & d")
			}
		case '-': // objective-c
			joins = isLetter(last) && isLoneLetter(text, at+1) && !isLoneLetter(text, at-1) && !isSign(char(at+2))
		case '#': // c#
			joins = isLoneLetter(text, at-1)
		case '+': // c++ and security+, but not java+go
			joins = isLetter(last) && !isAlphanumeric(next) || last == '+' && char(at-2) != '+'
		default:
			joins = isDigit(this) || isLetter(this) && !isSign(last)
		}
		if !joins {
			return at
		}
	}
}

// appendParts cuts what is written without spaces into its words: ExcelVBA, AWSLambda, 3DCAD, Java8.
// rest is what follows the text.
func appendParts(words []Word, text, rest []rune) []Word {
	version, start := versionStart(text), 0
	if isShortName(text, version) {
		if !countsUnits(rest) && !strings.ContainsRune("級種", spelling.At(rest, 0)) {
			return append(words, newWord(string(text)))
		}
		// FP2級 and Go3年 have a name and a number, but S3年間 may still mean S3.
		words = append(words, newWord(string(text[:version])), newWord(string(text[version:])))
		addJoin(words[len(words)-2:], strings.ToLower(string(text)))
		return words
	}
	for at := 1; at <= len(text); at++ {
		if at == len(text) || at == version || startsPart(text[start:], at-start) {
			words, start = append(words, newWord(string(text[start:at]))), at
		}
	}
	return words
}

// startsPart reports whether a change of case begins a word there.
func startsPart(text []rune, at int) bool {
	upper := func(offset int) bool { return unicode.IsUpper(spelling.At(text, at+offset)) }
	lower := func(offset int) bool { return unicode.IsLower(spelling.At(text, at+offset)) }
	switch {
	case at == len("3d") && isDigit(text[0]) && unicode.ToLower(text[1]) == 'd':
		return isLetter(text[at]) && isLetter(spelling.At(text, at+1))
	case !upper(0):
		return false
	case upper(1):
		return lower(-1) && at >= 3 // not iOS or NoSQL
	case lower(-1): // SpringBoot. A short first part makes a new name, as in JavaScript and WordPress.
		return at >= 5 && lower(1) && string(text[:at]) != "Sales" // Salesforce is often written SalesForce
	default:
		return upper(-2) && upper(-1) && lower(1) && lower(2) // not KPIs
	}
}

var separators = strings.NewReplacer(" ", "", ",", "")

func newWord(written string) Word {
	word := Word{Form: separators.Replace(strings.ToLower(written)), written: written}
	switch {
	case isDigit(firstOf(written)) && !isLetter(firstOf(strings.TrimLeftFunc(word.Form, isNumeric))):
		word.script = number
	case !strings.ContainsFunc(written, func(r rune) bool { return !isLetter(r) }):
		word.script = letters
		word.Form = singular(word.Form)
		// A keyword cannot show that PCs is a plural and ECS is not, but a text can.
		if stem, plural := strings.CutSuffix(written, "s"); plural && len(stem) > 1 && stem == strings.ToUpper(stem) {
			word.addForm(strings.ToLower(stem))
		}
	}
	word.Form = shorten(word.Form)
	return word
}

// addJoins lets a name be found with or without what parts it: Spring Boot, front-end, Ph.D.
func addJoins(words []Word) {
	inJapanese := false
	for i := range words {
		inJapanese = inJapanese || words[i].isJapanese()
	}
	for i := 1; i < len(words); i++ {
		before, this := &words[i-1], &words[i]
		if !before.isAlphabetic() || !this.isAlphabetic() {
			continue
		}
		// In English, only capitals show that two words with a space between them are one name.
		isName := len(before.Form) > 1 && len(this.Form) > 1 &&
			(inJapanese || before.isCapitalised() && this.isCapitalised())
		if isName || !isSpaces(this.gap) {
			addJoin(words[i-1:i+1], joined(words[i-1:i+1]))
		}
		if i > 1 && isNameOfThree(&words[i-2], before, this) {
			addJoin(words[i-2:i+1], joined(words[i-2:i+1]))
		}
	}
	for i := range words {
		addWithoutSigns(words, i)
	}
}

// isNameOfThree reports initials such as M.B.A., and names with a short link, such as Ruby on Rails and B to B.
func isNameOfThree(first, link, last *Word) bool {
	isLinked := len(link.Form) == len("on") && isStopWord(link.Form) && first.isCapitalised() && last.isCapitalised()
	return first.isAlphabetic() && (isLinked || link.followsDot() && last.followsDot())
}

// addJoin gives a form to each of the words that it covers, so that a phrase may lead up to it or go on from it.
func addJoin(words []Word, form string) {
	for i := range words {
		words[i].addForm(form)
	}
}

// joined returns the form of words that are written as one.
func joined(words []Word) string {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(strings.TrimPrefix(word.written, "."))
	}
	return newWord(text.String()).Form
}

// addWithoutSigns lets security find Security+, and Java find "years.Java".
func addWithoutSigns(words []Word, i int) {
	word := &words[i]
	if name, ok := strings.CutSuffix(word.Form, "+"); ok && len(name) > 1 && !strings.HasSuffix(name, "+") {
		word.addForm(newWord(name).Form)
	}
	if strings.HasPrefix(word.Form, ".") && i > 0 && mayEndSentence(&words[i-1], word.gap) {
		word.addForm(newWord(word.Form[1:]).Form)
	}
}

// mayEndSentence tells whether a dot could be a full stop with no space behind it. It cannot after a particle.
func mayEndSentence(before *Word, gap string) bool {
	if gap != "" {
		return strings.HasSuffix(gap, ".") || strings.HasSuffix(gap, ")")
	}
	return !strings.ContainsAny(before.Form, "とやのではがをにも")
}

func (w *Word) isAlphabetic() bool  { return w.script == letters || w.followsDot() }
func (w *Word) isCapitalised() bool { return unicode.IsUpper(firstOf(w.written)) }
func (w *Word) followsDot() bool    { return w.gap == "" && strings.HasPrefix(w.written, ".") }

func isLetter(r rune) bool {
	return japaneseScript(r) == other && (unicode.IsLetter(r) || unicode.IsMark(r))
}
func isDigit(r rune) bool        { return unicode.IsDigit(r) }
func isNumeric(r rune) bool      { return isDigit(r) || r == '.' }
func isSign(r rune) bool         { return r == '+' || r == '#' }
func isAlphanumeric(r rune) bool { return isLetter(r) || isDigit(r) }

func isLoneLetter(text []rune, at int) bool {
	return isLetter(spelling.At(text, at)) &&
		!isAlphanumeric(spelling.At(text, at-1)) && !isAlphanumeric(spelling.At(text, at+1))
}
