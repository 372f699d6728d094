package scout

import (
	"slices"
	"strings"
	"unicode"
)

// Recruiters type operators as they would in a search box or a sentence. Any of these may also be meant as a word, so
// it is an operator only where one fits, and is never an error.

var informalOperators = map[string]tokenKind{
	"and": tokenAnd, "&": tokenAnd, "&&": tokenAnd, "かつ": tokenAnd, "および": tokenAnd, "及び": tokenAnd,
	"or": tokenOr, "|": tokenOr, "||": tokenOr, "または": tokenOr, "又は": tokenOr, "もしくは": tokenOr,
	"not": tokenNot,
}

// settleOperators turns each informal operator that has its operands into a real one. The last token is the end.
func settleOperators(tokens []keywordToken) {
	for i, token := range tokens {
		if token.mayBe == tokenEnd {
			continue
		}
		hasLeft := i > 0 && (tokens[i-1].kind == tokenTerm || tokens[i-1].kind == tokenClose)
		hasRight := slices.Contains([]tokenKind{tokenTerm, tokenOpen, tokenNot}, tokens[i+1].kind)
		if hasRight && (hasLeft || token.mayBe == tokenNot) {
			tokens[i].kind = token.mayBe
		}
	}
}

// isComma reports whether a comma parts two keywords there. The one in 1,000 does not.
func (s keywordScanner) isComma(at int) bool {
	switch s.at(at) {
	case '、', '､':
		return true
	case ',', '，':
		isDigit := func(offset int) bool { return unicode.IsDigit(s.at(at + offset)) }
		inNumber := isDigit(-1) && isDigit(1) && isDigit(2) && isDigit(3) && !isDigit(4)
		return !inNumber
	}
	return false
}

// isDashForMinus reports whether a word begins with what a Japanese keyboard or a word processor makes of a minus.
func (s keywordScanner) isDashForMinus(at int) bool {
	const dashes = "ーｰ‐‑–—―"
	next := s.at(at + 1)
	startsOperand := unicode.IsLetter(next) || unicode.IsDigit(next) || next == '.' || isOpen(next) || isQuote(next)
	return strings.ContainsRune(dashes, s.at(at)) && startsOperand && !strings.ContainsRune(dashes, next)
}

// joinedOperator returns the length of an "or" that needs no spaces around it, as in 経理or財務, or 0 if there is none.
func (s keywordScanner) joinedOperator(at int) int {
	switch unicode.ToLower(narrow(s.at(at))) {
	case '|':
		return max(s.lengthOf("||", at), s.lengthOf("|", at))
	case 'o':
		if isJapanese(s.at(at-1)) && isJapanese(s.at(at+len("or"))) {
			return s.lengthOf("or", at)
		}
	case 'ま', '又', 'も':
		return max(s.lengthOf("または", at), s.lengthOf("又は", at), s.lengthOf("もしくは", at))
	}
	return 0
}

// lengthOf returns the characters of a word if the text has it there, in any case and width, and otherwise 0.
func (s keywordScanner) lengthOf(word string, at int) (length int) {
	for _, r := range word {
		if written := s.at(at + length); written != r && unicode.ToLower(narrow(written)) != r {
			return 0
		}
		length++
	}
	return length
}

// spacedInitials returns the length of a name such as "M & A", or 0 if there is none.
func (s keywordScanner) spacedInitials(at int) int {
	const length = len("M & A")
	isLetter := func(offset int) bool { return unicode.Is(unicode.Latin, s.at(at+offset)) }
	ends := !isLetter(length) && !strings.ContainsRune("+#", s.at(at+length))
	if isLetter(0) && s.lengthOf(" & ", at+1) > 0 && isLetter(length-1) && ends {
		return length
	}
	return 0
}

func isJapanese(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}
