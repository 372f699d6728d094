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

// Limits of one keyword expression.
const (
	MaxKeywordsLength    = 10_000 // characters in all
	MaxKeywordTermLength = 200    // characters in a word or phrase, once folded
	MaxKeywordTerms      = 500    // words and phrases
	MaxKeywordDepth      = 32     // brackets and negations inside one another
)

// ParseKeywords parses a job's keyword condition. Blank text is no condition, and gives nil.
func ParseKeywords(text string) (*Keywords, error) {
	if len(text) > MaxKeywordsLength*utf8.UTFMax || utf8.RuneCountInString(text) > MaxKeywordsLength {
		return nil, fmt.Errorf("keywords are longer than %d characters", MaxKeywordsLength)
	}
	if !utf8.ValidString(text) {
		return nil, errors.New("keywords are not valid UTF-8")
	}
	tokens, err := scanKeywords([]rune(text))
	if err != nil || tokens[0].kind == tokenEnd {
		return nil, err
	}
	p := keywordParser{tokens: tokens}
	keywords, err := p.all(keywordToken{kind: tokenEnd})
	if err != nil {
		return nil, err
	}
	if rest := p.take(); rest.kind == tokenClose {
		return nil, rest.fault("closes no bracket")
	}
	return keywords, nil
}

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

// Only capitals make an operator, so that "or" and "not" can be searched for.
var keywordOperators = map[string]tokenKind{"AND": tokenAnd, "OR": tokenOr, "NOT": tokenNot}

type keywordToken struct {
	kind tokenKind
	text string
	at   int // offset in characters
}

func (t keywordToken) fault(cause string) error {
	return fmt.Errorf("%q at character %d %s", t.text, t.at+1, cause)
}

func narrow(r rune) rune { return cmp.Or(width.LookupRune(r).Narrow(), r) }

func isOpen(r rune) bool   { return r == '(' || r == '（' }
func isClose(r rune) bool  { return r == ')' || r == '）' }
func isMinus(r rune) bool  { return r == '-' || r == '－' || r == '−' }
func isQuote(r rune) bool  { return r == '"' || r == '＂' || r == '“' || r == '”' }
func endsWord(r rune) bool { return unicode.IsSpace(r) || isOpen(r) || isClose(r) || isQuote(r) }

// scanKeywords splits before it folds, because folding turns text such as ㈱ into brackets.
func scanKeywords(text []rune) ([]keywordToken, error) {
	var tokens []keywordToken
	for at := 0; at < len(text); {
		if unicode.IsSpace(text[at]) {
			at++
			continue
		}
		token, end, err := scanToken(text, at)
		if err != nil {
			return nil, err
		}
		tokens, at = append(tokens, token), end
	}
	return append(tokens, keywordToken{kind: tokenEnd, at: len(text)}), nil
}

func scanToken(text []rune, at int) (token keywordToken, end int, err error) {
	first, rest := text[at], text[at+1:]
	token = keywordToken{text: string(first), at: at}
	switch {
	case isOpen(first):
		token.kind = tokenOpen
	case isClose(first):
		token.kind = tokenClose
	case isMinus(first):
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
		if length := slices.IndexFunc(rest, endsWord); length >= 0 {
			rest = rest[:length]
		}
		end = at + 1 + len(rest)
		word := string(text[at:end])
		if kind, ok := keywordOperators[strings.Map(narrow, word)]; ok {
			return keywordToken{kind: kind, text: word, at: at}, end, nil
		}
		token, err = termToken(word, at)
		return token, end, err
	}
	return token, at + 1, nil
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

// keywordParser descends this grammar. Each rule is given the token that called for it, to blame if nothing follows.
//
//	all     = either { ["AND"] either }
//	either  = operand { "OR" operand }
//	operand = term | ("NOT" | "-") operand | "(" all ")"
type keywordParser struct {
	tokens       []keywordToken
	depth, terms int
}

func (p *keywordParser) next() tokenKind { return p.tokens[0].kind }

func (p *keywordParser) take() keywordToken {
	token := p.tokens[0]
	if token.kind != tokenEnd {
		p.tokens = p.tokens[1:]
	}
	return token
}

func (p *keywordParser) all(after keywordToken) (*Keywords, error) {
	var operands []*Keywords
	for {
		operand, err := p.either(after)
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
		if p.next() == tokenEnd || p.next() == tokenClose {
			return joinKeywords(KeywordAnd, operands), nil
		}
		if p.next() == tokenAnd {
			after = p.take()
		}
	}
}

func (p *keywordParser) either(after keywordToken) (*Keywords, error) {
	var operands []*Keywords
	for {
		operand, err := p.operand(after)
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
		if p.next() != tokenOr {
			return joinKeywords(KeywordOr, operands), nil
		}
		after = p.take()
	}
}

func (p *keywordParser) operand(after keywordToken) (*Keywords, error) {
	token := p.take()
	switch {
	case token.kind == tokenTerm:
		if p.terms++; p.terms > MaxKeywordTerms {
			return nil, token.fault(fmt.Sprintf("is past the limit of %d words and phrases", MaxKeywordTerms))
		}
		return &Keywords{Op: KeywordTerm, Term: token.text}, nil
	case token.kind == tokenNot || token.kind == tokenOpen:
		return p.nested(token)
	case token.kind == tokenAnd || token.kind == tokenOr:
		return nil, token.fault("needs a keyword before it")
	case after.kind == tokenEnd:
		return nil, token.fault("closes no bracket")
	case after.kind == tokenOpen && token.kind == tokenEnd:
		return nil, after.fault("is never closed")
	default:
		return nil, after.fault("needs a keyword after it")
	}
}

func (p *keywordParser) nested(opener keywordToken) (*Keywords, error) {
	if p.depth++; p.depth > MaxKeywordDepth {
		return nil, opener.fault(fmt.Sprintf("is nested more than %d deep", MaxKeywordDepth))
	}
	defer func() { p.depth-- }()
	if opener.kind == tokenNot {
		operand, err := p.operand(opener)
		if err != nil {
			return nil, err
		}
		return &Keywords{Op: KeywordNot, Operands: []*Keywords{operand}}, nil
	}
	group, err := p.all(opener)
	if err != nil {
		return nil, err
	}
	if p.take().kind != tokenClose {
		return nil, opener.fault("is never closed")
	}
	return group, nil
}

func joinKeywords(op KeywordOp, operands []*Keywords) *Keywords {
	if len(operands) == 1 {
		return operands[0]
	}
	return &Keywords{Op: op, Operands: operands}
}
