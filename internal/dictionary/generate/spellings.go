package main

import (
	"cmp"
	"maps"
	"strings"
)

// spellingRows restores kanji that writers avoid (障がい), and drops the okurigana of compound nouns (組み込み).
func spellingRows(entries []entry) []string {
	common := findCommonReadings(entries)
	restored := avoidedKanji(entries, common)
	kanjiFor := maps.Clone(restored)
	for _, e := range nouns(entries) {
		parts := compoundNoun.FindStringSubmatch(e.word)
		if parts == nil || parts[2]+parts[4] == "" {
			continue
		}
		bare := parts[1] + parts[3]
		if common.hasOther(bare, e.reading) || restored[parts[1]+parts[2]] != "" {
			continue
		}
		for _, inner := range endings(parts[2]) {
			for _, last := range endings(parts[4]) {
				kanjiFor[parts[1]+inner+parts[3]+last] = bare
			}
		}
		delete(kanjiFor, bare)
	}
	var rows []string
	for word, kanji := range kanjiFor {
		rows = append(rows, word+" "+kanji)
	}
	return rows
}

// avoidedKanji finds the common words of two kanji whose second is also written in hiragana, by that spelling.
func avoidedKanji(entries []entry, common commonReadings) map[string]string {
	kanjiFor := map[string]string{}
	for _, group := range groupBy(nouns(entries), readingAndSenses) {
		for _, full := range group {
			kanji := twoKanji.FindStringSubmatch(full.word)
			if kanji == nil || !full.common || common.hasOther(full.word, full.reading) {
				continue
			}
			for _, e := range group {
				if partlyHiragana.MatchString(e.word) && strings.HasPrefix(e.word, kanji[1]) {
					kanjiFor[e.word] = min(cmp.Or(kanjiFor[e.word], full.word), full.word)
				}
			}
		}
	}
	return kanjiFor
}

// endings returns what may be left of okurigana: わせ, せ and nothing.
func endings(kana string) []string {
	all := []string{""}
	for at := range kana {
		all = append(all, kana[at:])
	}
	return all
}
