package main

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"scoutmail/internal/dictionary"
)

// wordRows lists the words at which text is cut. A katakana compound is left out, so that it is cut into its parts.
func wordRows(entries []entry) []string {
	classes, compounds := map[string]string{}, map[string]bool{}
	add := func(word, class string) { classes[word] = min(cmp.Or(classes[word], class), class) }
	for _, e := range entries {
		class := dictionary.Rare
		if e.common {
			class = dictionary.Common
		}
		if compoundNoun.MatchString(e.word) && noun.MatchString(e.senses) {
			add(e.word, class)
		}
		switch {
		case utf8.RuneCountInString(e.word) == 1:
			if kanjiWord.MatchString(e.word) && affix.MatchString(e.senses) {
				add(e.word, dictionary.Affix)
			}
		case kanjiWord.MatchString(e.word), katakanaWord.MatchString(e.word):
			add(e.word, class)
		case strings.Contains(e.word, "・"):
			// EDICT lists a compound a second time, with a dot between its parts.
			compounds[strings.ReplaceAll(e.word, "・", "")] = true
			for part := range strings.SplitSeq(e.word, "・") {
				if katakanaWord.MatchString(part) {
					add(part, dictionary.Rare)
				}
			}
		}
	}
	var rows []string
	for word, class := range classes {
		if !compounds[word] {
			rows = append(rows, word+" "+class)
		}
	}
	return rows
}
