package main

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"scoutmail/internal/spelling"
)

func alternativeRows(entries []entry) []string {
	common := findCommonReadings(entries)
	return slices.Concat(kanaNounRows(entries, common), partlyKanaRows(entries, common), loanwordRows(entries))
}

// kanaNounRows lists the nouns that are usually in kana: めっき, メッキ, 鍍金.
func kanaNounRows(entries []entry, common commonReadings) []string {
	isGrammar := map[string]bool{}
	for _, e := range entries {
		if grammar.MatchString(e.senses) && (e.common || spelling.Katakana(e.word) == e.reading) {
			isGrammar[e.reading] = true
		}
	}
	var rows []string
	for _, group := range groupBy(nouns(entries), readingAndSenses) {
		reading := group[0].reading
		if !usuallyKana.MatchString(group[0].senses) || !katakanaWord.MatchString(reading) || isGrammar[reading] {
			continue
		}
		row := []string{reading}
		// Two plain hiragana are too often part of something else, as しま is of しました.
		if utf8.RuneCountInString(reading) > 2 || strings.ContainsAny(reading, "ガギグゲゴザジズゼゾバビブベボ") {
			row = append(row, spelling.Hiragana(reading))
		}
		// If one spelling is common, the others are more likely to have other meanings.
		if first := slices.IndexFunc(group, func(e entry) bool { return e.common }); first >= 0 {
			group = group[first : first+1]
		}
		for _, e := range group {
			isClear := (e.common || utf8.RuneCountInString(e.word) > 1) && !common.hasOther(e.word, reading)
			if kanjiWord.MatchString(e.word) && isClear {
				row = append(row, e.word)
			}
		}
		if len(row) > 1 {
			rows = append(rows, strings.Join(row, " "))
		}
	}
	return rows
}

// partlyKanaRows pairs a noun with its spellings that have hiragana for a kanji: 濾過 and ろ過.
func partlyKanaRows(entries []entry, common commonReadings) []string {
	const longest = 5
	var rows []string
	for _, group := range groupBy(nouns(entries), readingAndSenses) {
		for _, partial := range group {
			if !kanjiAndHiragana.MatchString(partial.word) || utf8.RuneCountInString(partial.word) > longest {
				continue
			}
			kept := anyHiragana.ReplaceAllString(partial.word, "")
			for _, full := range group {
				kanji := anyHiragana.ReplaceAllString(full.word, "")
				hasMore := kanji != kept && strings.Contains(kanji, kept) && kept != partial.word
				if hasMore && !common.hasOther(full.word, full.reading) {
					rows = append(rows, full.word+" "+partial.word)
				}
			}
		}
	}
	return rows
}

// loanwordRows pairs the spellings of a loanword that differ by one letter: ダイヤル and ダイアル.
func loanwordRows(entries []entry) []string {
	var rows []string
	for _, group := range groupBy(nouns(entries), func(e entry) string { return e.senses }) {
		for i, a := range group {
			for _, b := range group[:i] {
				areLoanwords := isLongLoanword(a.word) && isLongLoanword(b.word)
				if areLoanwords && levenshtein.ComputeDistance(a.word, b.word) == 1 {
					rows = append(rows, b.word+" "+a.word)
				}
			}
		}
	}
	return rows
}

func isLongLoanword(word string) bool {
	return katakanaWord.MatchString(word) && utf8.RuneCountInString(word) >= 4
}
