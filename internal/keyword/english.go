package keyword

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// notPlurals end in s, but mean something else without it.
var notPlurals = []string{
	"canvas", "customs", "futures", "goods", "hrms", "https",
	"news", "pandas", "rails", "sales", "securities", "windows",
}

// irregularPlurals are those that no rule undoes.
var irregularPlurals = map[string]string{
	"analyses": "analysis", "buses": "bus", "children": "child", "crises": "crisis", "criteria": "criterion",
	"curricula": "curriculum", "diagnoses": "diagnosis", "gases": "gas", "hypotheses": "hypothesis",
	"indices": "index", "lenses": "lens", "matrices": "matrix", "shelves": "shelf", "women": "woman",
}

// singular gives a noun in lower case the same form as its plural. That form need not be a word: cache is cach.
// It takes off no other ending, since a manager is not someone who once managed.
func singular(word string) string {
	word = cmp.Or(irregularPlurals[word], word)
	if len(word) <= 3 || slices.Contains(notPlurals, word) {
		return word
	}
	if !strings.HasSuffix(word, "ss") {
		word = strings.TrimSuffix(word, "s")
	}
	if stem, ok := strings.CutSuffix(word, "ie"); ok && len(stem) > 2 {
		return stem + "y"
	}
	if len(word) > len("cause") && strings.HasSuffix(word, "use") { // bonuses becomes bonu, as bonus does
		return strings.TrimSuffix(word, "se")
	}
	for _, ending := range []string{"sse", "che", "she", "xe"} {
		if strings.HasSuffix(word, ending) {
			return strings.TrimSuffix(word, "e")
		}
	}
	return word
}

// Some names are also everyday English: IT, WHO, Go. As a keyword by itself, such a word asks for the name.

// nameMark ends the form that such a word has only where it is a name.
const nameMark = "!"

// verbsAndNames are the words with two meanings that are not stop words.
var verbsAndNames = []string{"go", "react", "excel", "swift"}

func isStopWord(form string) bool { return english.IsStopWord(form) || form == "us" }

func hasTwoMeanings(form string) bool {
	return len(form) > 1 && isStopWord(form) || slices.Contains(verbsAndNames, form)
}

func addNames(words []Word) {
	for i := range words {
		if words[i].script == letters && hasTwoMeanings(words[i].Form) && isName(words, i) {
			words[i].addForm(words[i].Form + nameMark)
		}
	}
}

func isName(words []Word, i int) bool {
	word, before, after := &words[i], englishAt(words, i-1), englishAt(words, i+1)
	switch {
	case before == "" && after == "", word.written == strings.ToUpper(word.written):
		return true
	case isStopWord(word.Form):
		return false
	case word.isCapitalised(): // it may only begin a sentence
		return before != "" || !slices.Contains([]string{"to", "the", "above", "beyond", "live", "quickly"}, after)
	case after != "" && words[i+1].gap == "-": // go-live, but not go-based
		return after == "based"
	case slices.Contains([]string{"in", "with", "using", "of"}, before):
		return true
	default:
		return !isGrammar(before) && !isGrammar(after)
	}
}

// isGrammar leaves out the words that join a list of skills. It takes in the ends of "let's" and "we'll".
func isGrammar(form string) bool {
	return isStopWord(form) && form != "and" && form != "or" || form == "'s" || form == "'d" || form == "ll"
}

// englishAt returns the word at a place in lower case, or "" if there is none that could be English.
func englishAt(words []Word, i int) string {
	if i < 0 || i >= len(words) || words[i].script != letters && !strings.HasPrefix(words[i].Form, "'") {
		return ""
	}
	return strings.ToLower(words[i].written)
}
