package main

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/encoding/japanese"

	"scoutmail/internal/dictionary"
	"scoutmail/internal/spelling"
)

// entry is a line of EDICT: one spelling of a word, with one reading. The spellings of a word have the same senses.
type entry struct {
	word, reading, senses string
	common                bool
}

var (
	entryLine = regexp.MustCompile(`(?m)^(\S+) (?:\[(\S+)\] )?/(.*?)(\(P\)/)?$`)
	// These notes are about one spelling, and would hide that its senses are those of the others.
	spellingNotes = regexp.MustCompile(`\((?:iK|ik|io|oK|ok|ateji|gikun)\) `)

	noun        = regexp.MustCompile(`^\((?:[\w-]+,)*n[,)]`)
	affix       = regexp.MustCompile(`[(,](?:n-)?(?:suf|pref)[,)]`)
	grammar     = regexp.MustCompile(`^\((?:[\w-]+,)*(?:prt|aux[\w-]*|conj|cop|v[1-5][\w-]*|vs-i|vk|adj-i)[,)]`)
	usuallyKana = regexp.MustCompile(`^[^/]*\(uk\)`)

	kanjiWord    = regexp.MustCompile(`^\p{Han}{1,3}$`)
	twoKanji     = regexp.MustCompile(`^(\p{Han})\p{Han}$`)
	katakanaWord = regexp.MustCompile(`^[ァ-ヺ][ァ-ヺー]+$`)
	// Okurigana of a noun end in the i or the e row. Those that are also particles are left out.
	okurigana      = `(っ|[ぁ-ん]?[いきぎしじちびみりえけげせぜべめれ])?`
	compoundNoun   = regexp.MustCompile(`^(\p{Han})` + okurigana + `(\p{Han})` + okurigana + `$`)
	partlyHiragana = regexp.MustCompile(`^\p{Han}[ぁ-ん]{2,}$`)
)

func readEntries(path string) ([]entry, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := japanese.EUCJP.NewDecoder().Bytes(encoded)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, line := range entryLine.FindAllStringSubmatch(string(text), -1) {
		entries = append(entries, entry{
			word:    line[1],
			reading: spelling.Katakana(cmp.Or(line[2], line[1])),
			senses:  spellingNotes.ReplaceAllString(line[3], ""),
			common:  line[4] != "",
		})
	}
	return entries, nil
}

func groupBy(entries []entry, key func(entry) string) map[string][]entry {
	groups := map[string][]entry{}
	for _, e := range entries {
		groups[key(e)] = append(groups[key(e)], e)
	}
	return groups
}

func nouns(entries []entry) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !noun.MatchString(e.senses) })
}

func readingAndSenses(e entry) string { return e.reading + e.senses }

// spellingRows restores kanji that writers avoid (障がい), and drops the okurigana of compound nouns (組み込み).
func spellingRows(entries []entry) []string {
	byWord := groupBy(entries, func(e entry) string { return e.word })
	// 生き物 is not 生物, which is commonly read another way.
	isOtherWord := func(kanji, reading string) bool {
		return slices.ContainsFunc(byWord[kanji], func(e entry) bool { return e.common && e.reading != reading })
	}
	restored := avoidedKanji(entries, isOtherWord)
	kanjiFor := maps.Clone(restored)
	for _, e := range nouns(entries) {
		parts := compoundNoun.FindStringSubmatch(e.word)
		if parts == nil || parts[2]+parts[4] == "" {
			continue
		}
		bare := parts[1] + parts[3]
		if isOtherWord(bare, e.reading) || restored[parts[1]+parts[2]] != "" {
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
func avoidedKanji(entries []entry, isOtherWord func(kanji, reading string) bool) map[string]string {
	kanjiFor := map[string]string{}
	for _, group := range groupBy(nouns(entries), readingAndSenses) {
		for _, full := range group {
			kanji := twoKanji.FindStringSubmatch(full.word)
			if kanji == nil || !full.common || isOtherWord(full.word, full.reading) {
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

// alternativeRows lists nouns that are usually in kana (めっき, メッキ, 鍍金), and loanwords that differ by a letter.
func alternativeRows(entries []entry) []string {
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
			if kanjiWord.MatchString(e.word) && (e.common || utf8.RuneCountInString(e.word) > 1) {
				row = append(row, e.word)
			}
		}
		if len(row) > 1 {
			rows = append(rows, strings.Join(row, " "))
		}
	}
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
