package main

import (
	"cmp"
	"os"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/japanese"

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

	kanjiWord        = regexp.MustCompile(`^\p{Han}{1,3}$`)
	anyHiragana      = regexp.MustCompile(`[ぁ-ん]`)
	kanjiAndHiragana = regexp.MustCompile(`^[ぁ-ん]*\p{Han}[\p{Han}ぁ-ん]*$`)
	twoKanji         = regexp.MustCompile(`^(\p{Han})\p{Han}$`)
	katakanaWord     = regexp.MustCompile(`^[ァ-ヺ][ァ-ヺー]+$`)
	// Okurigana of a noun end in the i or the e row. The particles に, で and へ are left out.
	okurigana      = `(っ|[ぁ-ん]?[いきぎしじちびみりえけげせぜてねべめれ])?`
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

// commonReadings has the common readings of each spelling.
type commonReadings map[string][]string

func findCommonReadings(entries []entry) commonReadings {
	readings := commonReadings{}
	for _, e := range entries {
		if e.common {
			readings[e.word] = append(readings[e.word], e.reading)
		}
	}
	return readings
}

// hasOther reports whether a spelling is commonly another word: 生物 is seldom 生き物.
func (c commonReadings) hasOther(word, reading string) bool {
	return slices.ContainsFunc(c[word], func(other string) bool { return other != reading })
}
