package keyword

import (
	"regexp"
	"slices"
	"strings"

	"scoutmail/internal/spelling"
)

const (
	// maxPhrases bounds what one keyword costs Solr. Most have one phrase.
	maxPhrases = 12
	// The most words that are also tried as one, and that are looked up together among the alternatives.
	mostJoined, longestAlternative = 3, 5
)

// Phrase is the forms of words that must stand side by side.
type Phrase []string

var (
	hiraganaWord = regexp.MustCompile(`[ぁ-ゖ][ぁ-ゖー]+`)
	// distinctKatakana is too long or too unusual to turn up inside grammar, as コスト does in 起こすと.
	distinctKatakana = regexp.MustCompile(`[ァ-ヶ][ァ-ヶー]{3,}|[ァ-ヶ][ンー][ァ-ヶ]`)
)

// Phrases returns the ways in which a text may have a keyword, the plainest first. The keyword is a term of
// scout.Keywords. One with no letter or digit has none.
func Phrases(term string) []Phrase {
	words := cut(term)
	switch {
	case len(words) == 0:
		return nil
	case len(words) == 1 && hasTwoMeanings(words[0].Form):
		return []Phrase{{words[0].Form + nameMark}}
	}
	phrases := appendVariants(nil, words)
	if inKatakana := hiraganaWord.ReplaceAllStringFunc(spelling.Unify(term), spelling.Katakana); inKatakana != term {
		phrases = appendVariants(phrases, cut(inKatakana))
	}
	if inHiragana := distinctKatakana.ReplaceAllStringFunc(term, spelling.Hiragana); inHiragana != term {
		phrases = appendVariants(phrases, cut(inHiragana))
	}
	return phrases
}

// appendVariants appends the phrase of some words, and those that differ from it in one place.
func appendVariants(phrases []Phrase, words []Word) []Phrase {
	forms := formsOf(words)
	replace := func(start, end int, with ...string) {
		phrase := slices.Concat(forms[:start], with, forms[end:])
		isSame := func(other Phrase) bool { return slices.Equal(other, phrase) }
		if len(phrases) < maxPhrases && !slices.ContainsFunc(phrases, isSame) {
			phrases = append(phrases, phrase)
		}
	}
	replace(0, 0)
	for start := range words {
		for end := start + 2; end <= min(start+mostJoined, len(words)); end++ {
			if !slices.ContainsFunc(words[start:end], func(word Word) bool { return !word.isAlphabetic() }) {
				replace(start, end, joined(words[start:end]))
			}
		}
		for end := start + 1; end <= min(start+longestAlternative, len(words)) && words[end-1].isJapanese(); end++ {
			for _, other := range alternatives()[strings.Join(forms[start:end], "")] {
				replace(start, end, formsOf(cut(other))...)
			}
		}
	}
	return phrases
}

func formsOf(words []Word) Phrase {
	forms := make(Phrase, len(words))
	for i, word := range words {
		forms[i] = word.Form
	}
	return forms
}

// indexIn returns where a line first has the phrase, or -1.
func (p Phrase) indexIn(line []Word) int {
	for start := 0; start+len(p) <= len(line); start++ {
		if slices.EqualFunc(line[start:start+len(p)], p, Word.has) {
			return start
		}
	}
	return -1
}

func (w Word) has(form string) bool { return w.Form == form || slices.Contains(w.OtherForms, form) }
