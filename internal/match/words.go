package match

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"scoutmail/internal/scout"
	"scoutmail/internal/spelling"
)

// Titles and skills are compared by their words. Japanese has no spaces, so its compounds are split at the
// parts that the platform's own titles and skills are seen to be made of.

const (
	// Only so much of a title counts, which bounds the work that one can cause.
	maxTitleRuns  = 24
	maxTitleWords = 24
	maxRunLength  = 32
)

// respell gives the spellings of each word in folded text one form, as keywords do.
func (a *aliases) respell(text string) string {
	if !a.Spellings {
		return text
	}
	return spelling.Unify(text)
}

var format1Kana = strings.NewReplacer("ヴァ", "バ", "ヴィ", "ビ", "ヴェ", "ベ", "ヴォ", "ボ", "ヴ", "ブ", "ェイ", "ェ", "ー", "")

// loanword gives the spellings of a katakana word one form. A run of format 1 is read by the rule that stored it.
func (a *aliases) loanword(word string) string {
	if a.Spellings {
		return spelling.Loanword(word)
	}
	if word = trimLongVowel(word); utf8.RuneCountInString(word) > 3 {
		return format1Kana.Replace(word)
	}
	return word
}

func trimLongVowel(word string) string {
	if short, ok := strings.CutSuffix(word, "ー"); ok && utf8.RuneCountInString(short) >= 3 {
		return short
	}
	return word
}

// wordScript keeps digits and marks inside words, and tells hiragana from punctuation.
func wordScript(r rune) script {
	if r <= 0xFFFF {
		if s := characters()[r].script; s == letter || s == katakana || s == kanji || s == suffix {
			return s
		}
	}
	switch s := scriptOf(r); {
	case s == digit || unicode.IsMark(r):
		return letter
	case s == separator && unicode.IsLetter(r):
		return hiragana
	default:
		return s
	}
}

// runsOf cuts folded text where the script changes. Hiragana after a word is grammar, unless there is much of it.
func (a *aliases) runsOf(text string) (runs []string) {
	text = a.respell(text)
	start, current, attached := 0, separator, false
	end := func(at int) {
		run := text[start:at]
		if len(run) > maxRunLength {
			runes := []rune(run)
			run = string(runes[:min(len(runes), maxRunLength)])
		}
		switch {
		case current == letter || current == kanji,
			current == hiragana && (!attached || utf8.RuneCountInString(run) > 3):
			runs = append(runs, run)
		case current == katakana && strings.Trim(run, "ー") != "":
			runs = append(runs, trimLongVowel(run))
		}
	}
	for at, r := range text {
		if s := wordScript(r); s != current && (current != letter || s != suffix) {
			if end(at); len(runs) == maxTitleRuns {
				return runs
			}
			start, current, attached = at, s, current != separator
		}
	}
	end(len(text))
	return runs
}

func scriptOfRun(run string) script {
	first, _ := utf8.DecodeRuneInString(run)
	return wordScript(first)
}

// stem leaves short words alone, since most that end in s are initials.
func stem(word string) string {
	if len(word) <= 3 {
		return word
	}
	return english.Stem(word, false)
}

// lexicon counts how often a run of kanji or katakana is seen alone, or beside a part that is seen alone.
type lexicon map[string]uint32

// eachCut calls visit with every way to cut a compound into two parts that could be words.
func eachCut(run string, visit func(left, right string)) {
	shortest := 2
	switch scriptOfRun(run) {
	case kanji:
	case katakana:
		shortest = 3
	default:
		return
	}
	length, n := utf8.RuneCountInString(run), 0
	for at, r := range run {
		if n >= shortest && length-n >= shortest && !strings.ContainsRune("ーンッァィゥェォャュョ々", r) {
			visit(trimLongVowel(run[:at]), run[at:])
		}
		n++
	}
}

func learnLexicon(texts ...[][]string) lexicon {
	alone, l := lexicon{}, lexicon{}
	for _, some := range texts {
		for _, runs := range some {
			for _, run := range runs {
				if s := scriptOfRun(run); s == kanji || s == katakana {
					alone[run]++
				}
			}
		}
	}
	for run, times := range alone {
		l[run] += times
		eachCut(run, func(left, right string) {
			if alone[left] > 0 || alone[right] > 0 {
				l[left]++
				l[right]++
			}
		})
	}
	return l
}

// split cuts a compound wherever its parts are commoner than it is, by their geometric mean.
func (l lexicon) split(words []string, run string) []string {
	best, head, tail := uint64(l[run])*uint64(l[run]), "", ""
	eachCut(run, func(left, right string) {
		if odds := uint64(l[left]) * uint64(l[right]); odds > best {
			best, head, tail = odds, left, right
		}
	})
	if head == "" {
		return append(words, run)
	}
	return l.split(l.split(words, head), tail)
}

// wordReader turns runs into words. It serves one goroutine.
type wordReader struct {
	lexicon  lexicon
	runsOf   func(text string) []string
	loanword func(word string) string
	aliases  rewrites[string]
	known    map[string][]string
}

func newWordReader(l lexicon, a *aliases) *wordReader {
	r := &wordReader{lexicon: l, runsOf: a.runsOf, loanword: a.loanword, known: map[string][]string{}}
	split := func(name string) []string { return r.split(a.runsOf(name)) }
	r.aliases = newRewrites(a.Groups, split)
	return r
}

func (r *wordReader) split(runs []string) []string {
	words := make([]string, 0, len(runs)+2)
	for _, run := range runs {
		parts, ok := r.known[run]
		if !ok {
			parts = r.lexicon.split(nil, run)
			for i := range parts {
				parts[i] = r.loanword(parts[i])
			}
			if scriptOfRun(run) == letter {
				parts[0] = stem(run)
			}
			r.known[run] = parts
		}
		words = append(words, parts...)
	}
	return words
}

// readTitle returns the words of a title as it was written.
func (r *wordReader) readTitle(title string) []string { return r.read(r.runsOf(scout.Fold(title))) }

// read returns the words of runs, with every alias as the first name of its group.
func (r *wordReader) read(runs []string) []string {
	row := r.split(runs)
	words := make([]string, 0, len(row))
	for len(row) > 0 {
		to, used := r.aliases.next(row)
		words, row = append(words, to...), row[used:]
	}
	return words[:min(len(words), maxTitleWords)]
}

// gramsOf returns the pieces by which two words are spelt alike. A kanji means something by itself.
func gramsOf(word string) (grams []string) {
	runes, shortest := []rune("^"+word+"$"), 3
	switch scriptOfRun(word) {
	case kanji:
		runes, shortest = []rune(word), 1
	case katakana, hiragana:
		shortest = 2
	}
	for n := shortest; n <= shortest+1; n++ {
		for i := 0; i+n <= len(runes); i++ {
			grams = append(grams, string(runes[i:i+n]))
		}
	}
	return grams
}
