package scout

import (
	"slices"
	"strings"
)

// KeywordOp says what a node of a keyword expression does.
type KeywordOp int

// The kinds of node in a keyword expression.
const (
	KeywordTerm KeywordOp = iota // the text has Term
	KeywordAnd                   // all of two or more operands hold
	KeywordOr                    // any of two or more operands holds
	KeywordNot                   // the one operand does not hold
)

// Keywords is a parsed keyword expression. Nil is no condition: it holds for everyone.
type Keywords struct {
	Op       KeywordOp
	Term     string // a word or phrase, folded
	Operands []*Keywords
}

// Terms returns the distinct words and phrases, excluded ones too, in the order written.
func (k *Keywords) Terms() []string {
	return k.appendTerms(nil)
}

func (k *Keywords) appendTerms(terms []string) []string {
	if k == nil {
		return terms
	}
	if k.Op == KeywordTerm && !slices.Contains(terms, k.Term) {
		return append(terms, k.Term)
	}
	for _, operand := range k.Operands {
		terms = operand.appendTerms(terms)
	}
	return terms
}

// String writes the expression in the keyword language, with every group in brackets.
func (k *Keywords) String() string {
	if k == nil {
		return ""
	}
	if k.Op == KeywordTerm {
		if needsQuotes(k.Term) {
			return `"` + k.Term + `"`
		}
		return k.Term
	}
	parts := make([]string, len(k.Operands))
	for i, operand := range k.Operands {
		parts[i] = operand.String()
		if operand.Op == KeywordAnd || operand.Op == KeywordOr {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	if k.Op == KeywordNot {
		return "-" + parts[0]
	}
	if k.Op == KeywordOr {
		return strings.Join(parts, " OR ")
	}
	return strings.Join(parts, " ")
}

func needsQuotes(term string) bool {
	tokens, err := keywordScanner{text: []rune(term), informal: true}.scan()
	return err != nil || tokens[0].kind != tokenTerm || tokens[0].text != term || tokens[0].mayBe != tokenEnd ||
		strings.ContainsFunc(term, endsWord)
}

// Holds reports whether the expression holds for one text, given which terms that has.
func (k *Keywords) Holds(has func(term string) bool) bool {
	if k == nil {
		return true
	}
	holds := func(operand *Keywords) bool { return operand.Holds(has) }
	switch k.Op {
	case KeywordTerm:
		return has(k.Term)
	case KeywordOr:
		return slices.ContainsFunc(k.Operands, holds)
	case KeywordNot:
		return !holds(k.Operands[0])
	default:
		return !slices.ContainsFunc(k.Operands, func(operand *Keywords) bool { return !holds(operand) })
	}
}
