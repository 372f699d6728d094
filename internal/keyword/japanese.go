package keyword

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"scoutmail/internal/dictionary"
	"scoutmail/internal/spelling"
)

// A run of kanji or katakana is cut into the words whose costs have the least sum. A word's cost does not depend on its
// neighbours. So if a text is cut at both ends of a keyword, it is cut between them just as the keyword is.

// Two common words cost less than a rare loanword, so that コピーライター is cut.
var (
	kanjiCosts    = map[string]int{dictionary.Affix: 6, dictionary.Common: 8, dictionary.Rare: 13}
	katakanaCosts = map[string]int{dictionary.Common: 5, dictionary.Rare: 11}
)

const (
	loneKanjiCost = 10
	// Two katakana are a word by accident too often.
	shortKatakanaCost = 13
	// A loanword that the dictionary lacks costs so much, and more for each letter.
	unknownKatakanaCost, unknownLetterCost = 10, 3
	// The longest words, in characters.
	longestKanji, longestKatakana = 3, 20
	// never is the cost of what is no word.
	never = math.MaxInt32
)

// prefixes go before any noun, as in 再開発.
const prefixes = "再新副総全各元前"

// costs has the cost of each word of the dictionary, by its form.
var costs = sync.OnceValue(func() map[string]int {
	costs := map[string]int{}
	for row := range dictionary.Words.Rows() {
		word := spelling.Unify(row[0])
		cost := kanjiCosts[row[1]]
		if japaneseScript(firstOf(word)) == katakana {
			word, cost = spelling.Loanword(word), katakanaCosts[row[1]]
		}
		if known, ok := costs[word]; !ok || cost < known {
			costs[word] = cost
		}
	}
	return costs
})

func japaneseScript(r rune) script {
	switch {
	case r < '々':
		return other
	case spelling.IsHiragana(r):
		return hiragana
	case spelling.IsKatakana(r):
		return katakana
	case spelling.IsKanji(r):
		return kanji
	default:
		return other
	}
}

func firstOf(text string) rune {
	first, _ := utf8.DecodeRuneInString(text)
	return first
}

// appendJapanese cuts a run of one script. Each hiragana is a word, since a keyword seldom has grammar in it.
func appendJapanese(words []Word, run string, s script) []Word {
	add := func(word string) {
		words = append(words, Word{Form: spelling.Loanword(word), written: word, script: s})
	}
	switch s {
	case katakana:
		cutCheapest(run, longestKatakana, katakanaCost, add)
	case kanji:
		cutCheapest(run, longestKanji, kanjiCost, func(word string) { cutCompound(word, add) })
	default:
		for at, r := range run {
			add(run[at : at+utf8.RuneLen(r)])
		}
	}
	return words
}

// cutCheapest calls add with each word of a run. Of two cuts that cost the same, it takes the longer first word.
func cutCheapest(run string, longest int, costOf func(word string, length int) int, add func(word string)) {
	// place is a character's offset, and the cost and first word's end of the best cut from there on.
	type place struct{ offset, cost, next int }
	places := make([]place, 0, 32)
	for offset := range run {
		places = append(places, place{offset: offset, cost: math.MaxInt})
	}
	last := len(places)
	places = append(places, place{offset: len(run)})
	for start := last - 1; start >= 0; start-- {
		here := &places[start]
		for end := min(start+longest, last); end > start; end-- {
			if cost := costOf(run[here.offset:places[end].offset], end-start) + places[end].cost; cost < here.cost {
				here.cost, here.next = cost, end
			}
		}
	}
	for at := 0; at < last; at = places[at].next {
		add(run[places[at].offset:places[places[at].next].offset])
	}
}

func kanjiCost(word string, length int) int {
	switch cost, known := costs()[word]; {
	case known:
		return cost
	case length == 1:
		return loneKanjiCost
	default:
		return never
	}
}

func katakanaCost(word string, length int) int {
	if strings.ContainsRune("ーッンァィゥェォャュョ", firstOf(word)) {
		return never
	}
	switch cost, known := costs()[spelling.Loanword(word)]; {
	case !known:
		return unknownKatakanaCost + unknownLetterCost*max(length, 3)
	case length <= 2:
		return shortKatakanaCost
	default:
		return cost
	}
}

// cutCompound cuts a word of three kanji in two, so that 事務 finds 事務職. Of two ways it prefers 東京 and 都 to 東 and 京都,
// unless the first kanji is a prefix.
func cutCompound(word string, add func(word string)) {
	if utf8.RuneCountInString(word) < longestKanji {
		add(word)
		return
	}
	first, second := utf8.DecodeRuneInString(word)
	_, lastSize := utf8.DecodeLastRuneInString(word)
	third := len(word) - lastSize
	head, tail := kanjiCost(word[:third], 2), kanjiCost(word[second:], 2)
	at := third
	if tail < head || tail == head && tail != never && strings.ContainsRune(prefixes, first) {
		at = second
	}
	add(word[:at])
	add(word[at:])
}

// addKanjiOverlaps lets both words find a text in which they share a kanji: 看護師 and 師長 in 看護師長.
func addKanjiOverlaps(words []Word) {
	for i := 1; i < len(words); i++ {
		before, this := &words[i-1], &words[i]
		if before.script != kanji || this.script != kanji {
			continue
		}
		_, size := utf8.DecodeRuneInString(this.Form)
		first := this.Form[:size]
		cost, known := costs()[before.Form+first]
		switch beforeIsLone, thisIsLone := utf8.RuneCountInString(before.Form) == 1, first == this.Form; {
		case known && beforeIsLone && thisIsLone && cost < kanjiCosts[dictionary.Rare]:
			addJoin(words[i-1:i+1], before.Form+first)
		case known && !beforeIsLone && !thisIsLone:
			this.addForm(first)
		case known && beforeIsLone && !thisIsLone && !strings.Contains(prefixes, before.Form):
			if _, isCompound := costs()[before.Form+this.Form]; isCompound { // 工学 in 工学科
				addJoin(words[i-1:i+1], before.Form+first)
			}
		}
	}
}

// keepSelfPromotionWhole keeps PR from finding 自己PR, which is a heading in nearly every Japanese resume.
func keepSelfPromotionWhole(words []Word) {
	for i := 1; i < len(words); i++ {
		if words[i-1].Form == "自己" && words[i].Form == "pr" {
			words[i].Form = "自己pr"
		}
	}
}

// alternatives has the other ways to write a word, by its form.
var alternatives = sync.OnceValue(func() map[string][]string {
	others := map[string][]string{}
	for row := range dictionary.Alternatives.Rows() {
		for _, word := range row {
			form := spelling.Loanword(spelling.Unify(word))
			others[form] = slices.Concat(others[form], row)
		}
	}
	return others
})
