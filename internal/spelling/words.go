package spelling

import (
	"slices"

	"scoutmail/internal/dictionary"
)

// anchor is the first hiragana of a word, and the kanji before it.
type anchor struct{ kanji, kana rune }

// respelling turns a word that is partly in hiragana into kanji alone.
type respelling struct {
	from, to []rune
	// kanaAt is the place in from of its first hiragana.
	kanaAt int
}

// readRespellings lists the words of each anchor, the longest first. Their kanji become the standard ones.
func readRespellings(standard map[rune]rune) map[anchor][]respelling {
	unified := func(word string) []rune {
		chars := []rune(word)
		for i, r := range chars {
			if to, ok := standard[r]; ok {
				chars[i] = to
			}
		}
		return chars
	}
	words := map[anchor][]respelling{}
	for row := range dictionary.Spellings.Rows() {
		word := respelling{from: unified(row[0]), to: unified(row[1])}
		word.kanaAt = slices.IndexFunc(word.from, IsHiragana)
		key := anchor{word.from[word.kanaAt-1], word.from[word.kanaAt]}
		words[key] = append(words[key], word)
	}
	for _, list := range words {
		slices.SortStableFunc(list, func(x, y respelling) int { return len(y.from) - len(x.from) })
	}
	return words
}

// unifyWord respells the word whose first hiragana is at a place, if there is one.
func (t *characterTable) unifyWord(chars []rune, at int) {
	if !IsKanji(At(chars, at-1)) {
		return
	}
	for _, word := range t.respellings[anchor{chars[at-1], chars[at]}] {
		start := at - word.kanaAt
		if end := start + len(word.from); start >= 0 && end <= len(chars) && slices.Equal(chars[start:end], word.from) {
			overwrite(chars[start:end], word.to)
			return
		}
	}
}
