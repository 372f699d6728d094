package keyword

import (
	"slices"
	"strings"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// contextWords is how many words are quoted on each side of a place.
const contextWords = 4

// Explanation says why keywords do or do not find a text.
type Explanation struct {
	// Keywords is the expression as it was understood, with its aliases.
	Keywords string `json:"keywords"`
	Finds    bool   `json:"finds"`
	Terms    []Term `json:"terms"`
}

// Term says whether the text has one word or phrase. Whether that is wanted is up to the expression.
type Term struct {
	Term string `json:"term"`
	// Words are those into which the term is cut.
	Words  []string      `json:"words"`
	Found  bool          `json:"found"`
	Code   reason.Code   `json:"code"`
	Detail reason.Reason `json:"detail"`
}

// Explain holds keywords against texts, such as a candidate's SearchText. Nil keywords find any text.
func Explain(keywords *scout.Keywords, texts []string) *Explanation {
	lines, found := Lines(texts), map[string]bool{}
	e := &Explanation{Keywords: keywords.String(), Terms: []Term{}}
	for _, term := range keywords.Terms() {
		words := slices.DeleteFunc(cut(term), func(word Word) bool { return word.Form == pause })
		detail := search(term, words, lines)
		found[term] = detail.Code == reason.KeywordFound
		t := Term{Term: term, Words: []string{}, Found: found[term], Code: detail.Code, Detail: detail}
		for _, word := range words {
			t.Words = append(t.Words, word.written)
		}
		e.Terms = append(e.Terms, t)
	}
	e.Finds = keywords.Holds(func(term string) bool { return found[term] })
	return e
}

// search says where the lines have a term, or else what comes nearest to it.
func search(term string, words []Word, lines [][]Word) reason.Reason {
	if len(words) == 0 {
		return reason.Of(reason.KeywordHasNoWord)
	}
	if place := quoteFirst(lines, Phrases(term)...); place != "" {
		return reason.Reason{Code: reason.KeywordFound, Text: place}
	}
	if place := quoteFirst(lines, Phrase{words[0].Form}); place != "" && len(words) == 1 {
		return reason.Reason{Code: reason.KeywordIsProse, Text: place}
	}
	missing := slices.IndexFunc(words, func(word Word) bool { return quoteFirst(lines, Phrase{word.Form}) == "" })
	if missing < 0 {
		return reason.Of(reason.KeywordWordsApart)
	}
	word := words[missing]
	if place := quoteInside(lines, word.written); place != "" {
		return reason.Reason{Code: reason.KeywordInsideWord, Name: word.written, Text: place}
	}
	return reason.Reason{Code: reason.KeywordAbsent, Name: word.written}
}

// quoteFirst quotes the first place that has one of the phrases, or returns "".
func quoteFirst(lines [][]Word, phrases ...Phrase) string {
	for _, line := range lines {
		for _, phrase := range phrases {
			if start := phrase.indexIn(line); start >= 0 {
				return quote(line, start, start+len(phrase))
			}
		}
	}
	return ""
}

// quoteInside quotes the first word, or two words without a gap, that have the letters of part. It may return "".
func quoteInside(lines [][]Word, part string) string {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), part) }
	for _, line := range lines {
		for i, word := range line {
			if has(word.written) {
				return quote(line, i, i+1)
			}
			if i > 0 && has(line[i-1].written+word.gap+word.written) {
				return quote(line, i-1, i+1)
			}
		}
	}
	return ""
}

// quote writes line[start:end] in square brackets, with the words around it. A bar shows where they were cut.
func quote(line []Word, start, end int) string {
	var text strings.Builder
	first := max(start-contextWords, 0)
	for i := first; i < min(end+contextWords, len(line)); i++ {
		if i > first {
			text.WriteString(line[i].gap)
		}
		if i == start {
			text.WriteString("[")
		}
		if start < i && i < end && line[i].gap == "" && line[i].Form != pause && line[i].script != hiragana {
			text.WriteString("|")
		}
		text.WriteString(line[i].written)
		if i == end-1 {
			text.WriteString("]")
		}
	}
	return strings.TrimSpace(text.String())
}
