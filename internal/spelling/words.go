package spelling

import (
	"slices"

	"scoutmail/internal/dictionary"
)

// beginning is the first characters of a word: a kanji, and then a hiragana as the second or the third.
type beginning [3]rune

// respelling turns a word that is partly in hiragana into kanji alone.
type respelling struct{ from, to []rune }

// readRespellings lists the words with each beginning, the longest first. Their kanji become the standard ones.
func readRespellings(standard map[rune]rune) map[beginning][]respelling {
	unified := func(word string) []rune {
		chars := []rune(word)
		for i, r := range chars {
			if to, ok := standard[r]; ok {
				chars[i] = to
			}
		}
		return chars
	}
	words := map[beginning][]respelling{}
	for row := range dictionary.Spellings.Rows() {
		word := respelling{from: unified(row[0]), to: unified(row[1])}
		key := beginning(word.from)
		words[key] = append(words[key], word)
	}
	for _, list := range words {
		slices.SortStableFunc(list, func(x, y respelling) int { return len(y.from) - len(x.from) })
	}
	return words
}

// unifyWord respells the word whose first hiragana is at a place, if there is one. It tries the later start first,
// since 顧客引き継ぎ has 引き継ぎ and not 客引き.
func (t *characterTable) unifyWord(chars []rune, at int) {
	for start := at - 1; start >= max(at-2, 0); start-- {
		rest := chars[start:]
		if len(rest) < len(beginning{}) {
			continue
		}
		for _, word := range t.respellings[beginning(rest)] {
			if len(word.from) <= len(rest) && slices.Equal(rest[:len(word.from)], word.from) {
				overwrite(rest[:len(word.from)], word.to)
				return
			}
		}
	}
}
