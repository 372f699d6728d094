package scout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

type tokenKind int

const (
	tokenEnd tokenKind = iota
	tokenTerm
	tokenAnd
	tokenOr
	tokenNot
	tokenOpen
	tokenClose
)

var keywordOperators = map[string]tokenKind{"AND": tokenAnd, "OR": tokenOr, "NOT": tokenNot}

type keywordToken struct {
	kind tokenKind
	text string
	at   int // offset in characters
	// mayBe is the operator that a term is taken for, if it has the operands that this needs.
	mayBe tokenKind
}

func (t keywordToken) fault(cause string) error {
	return fmt.Errorf("%q at character %d %s", t.text, t.at+1, cause)
}

func narrow(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	return cmp.Or(width.LookupRune(r).Narrow(), r)
}

func isOpen(r rune) bool   { return r == '(' || r == '（' }
func isClose(r rune) bool  { return r == ')' || r == '）' }
func isMinus(r rune) bool  { return r == '-' || r == '－' || r == '−' }
func isQuote(r rune) bool  { return r == '"' || r == '＂' || r == '“' || r == '”' }
func endsWord(r rune) bool { return unicode.IsSpace(r) || isOpen(r) || isClose(r) || isQuote(r) }

// keywordScanner splits before it folds, because folding turns text such as ㈱ into brackets.
type keywordScanner struct {
	text []rune
	// informal turns on the operators of keywords_informal.go.
	informal bool
}

func (s keywordScanner) scan() ([]keywordToken, error) {
	const usualTokens = 16
	tokens := make([]keywordToken, 0, usualTokens)
	for at := 0; at < len(s.text); {
		if unicode.IsSpace(s.text[at]) || s.informal && s.isComma(at) {
			at++
			continue
		}
		token, end, err := s.token(at)
		if err != nil {
			return nil, err
		}
		tokens, at = append(tokens, token), end
	}
	if len(tokens) == 0 && strings.TrimSpace(string(s.text)) != "" {
		return nil, errors.New("keywords have nothing but commas")
	}
	tokens = append(tokens, keywordToken{kind: tokenEnd, at: len(s.text)})
	settleOperators(tokens)
	return tokens, nil
}

func (s keywordScanner) token(at int) (token keywordToken, end int, err error) {
	first, rest := s.text[at], s.text[at+1:]
	token = keywordToken{text: string(first), at: at}
	switch {
	case isOpen(first):
		token.kind = tokenOpen
	case isClose(first):
		token.kind = tokenClose
	case isMinus(first) || s.informal && s.isDashForMinus(at):
		if len(rest) == 0 || unicode.IsSpace(rest[0]) {
			return token, 0, token.fault("must be followed directly by what it excludes")
		}
		token.kind = tokenNot
	case isQuote(first):
		length := slices.IndexFunc(rest, isQuote)
		if length < 0 {
			return token, 0, fmt.Errorf("the quote at character %d is never closed", at+1)
		}
		token, err = termToken(string(rest[:length]), at)
		return token, at + length + 2, err
	default:
		return s.word(at)
	}
	return token, at + 1, nil
}

func (s keywordScanner) word(at int) (token keywordToken, end int, err error) {
	end = s.wordEnd(at)
	word := string(s.text[at:end])
	if kind, ok := keywordOperators[strings.Map(narrow, word)]; ok {
		return keywordToken{kind: kind, text: word, at: at}, end, nil
	}
	token, err = termToken(word, at)
	if s.informal {
		token.mayBe = informalOperators[token.text]
	}
	return token, end, err
}

func (s keywordScanner) wordEnd(start int) int {
	if s.informal {
		if length := max(s.joinedOperator(start), s.spacedInitials(start)); length > 0 {
			return start + length
		}
	}
	for end := start + 1; ; end++ {
		if endsWord(s.at(end)) || s.informal && (s.isComma(end) || s.joinedOperator(end) > 0) {
			return end
		}
	}
}

// at returns a character, or a space for a place outside the text.
func (s keywordScanner) at(place int) rune {
	if place < 0 || place >= len(s.text) {
		return ' '
	}
	return s.text[place]
}

func termToken(text string, at int) (keywordToken, error) {
	term := strings.Join(strings.Fields(Fold(text)), " ")
	if term == "" {
		return keywordToken{}, fmt.Errorf("the phrase at character %d is empty", at+1)
	}
	if utf8.RuneCountInString(term) > MaxKeywordTermLength {
		return keywordToken{}, fmt.Errorf("the word or phrase at character %d is longer than %d characters",
			at+1, MaxKeywordTermLength)
	}
	return keywordToken{kind: tokenTerm, text: term, at: at}, nil
}
