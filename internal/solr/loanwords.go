package solr

import (
	_ "embed"
	"slices"
	"strings"
)

// Kuromoji takes a run of katakana for one word if its first part is newer than the dictionary, and a user dictionary
// does not change that. So the loanwords that job titles and skills are built on are cut out beforehand. List only
// words that seldom occur by accident inside another, and list any such other word too (サーバント).
//
//go:embed loanwords.txt
var loanwords string

var loanwordCutter = newLoanwordCutter()

func newLoanwordCutter() *strings.Replacer {
	words := strings.Fields(loanwords)
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) }) // the first that fits is taken
	var pairs []string
	for _, word := range words {
		pairs = append(pairs, word, " "+word+" ")
	}
	return strings.NewReplacer(pairs...)
}

// cutLoanwords first settles ェイ against ェー, since the dictionary divides the two spellings of a word differently.
func cutLoanwords(japanese string) string {
	return loanwordCutter.Replace(strings.ReplaceAll(japanese, "ェイ", "ェー"))
}
