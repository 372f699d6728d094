package scout

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// Limits of one keyword expression.
const (
	MaxKeywordsLength    = 10_000 // characters in all
	MaxKeywordTermLength = 200    // characters in a word or phrase, once folded
	MaxKeywordTerms      = 500    // words and phrases
	MaxKeywordDepth      = 32     // brackets and negations inside one another
)

// ParseKeywords parses a job's keyword condition. Blank text is no condition, and gives nil.
func ParseKeywords(text string) (*Keywords, error) { return parseKeywords(text, true) }

// ParseStrictKeywords knows only the operators of the first release, whose runs have answers for its terms alone.
func ParseStrictKeywords(text string) (*Keywords, error) { return parseKeywords(text, false) }

func parseKeywords(text string, informal bool) (*Keywords, error) {
	if len(text) > MaxKeywordsLength*utf8.UTFMax || utf8.RuneCountInString(text) > MaxKeywordsLength {
		return nil, fmt.Errorf("keywords are longer than %d characters", MaxKeywordsLength)
	}
	if !utf8.ValidString(text) {
		return nil, errors.New("keywords are not valid UTF-8")
	}
	tokens, err := keywordScanner{text: []rune(text), informal: informal}.scan()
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
