package match

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"scoutmail/internal/scout"
)

// The core of a title is the words that say what work it is. Rarity cannot find them among a handful of records, so
// a short built-in list says which words do not. A core is a vector of hashed words whose weights add up to 1 or less.

//go:embed title_words.txt
var titleWordList string

const (
	roleWeight = 0.25
	// In both languages the last word of a compound names the work, and those before it only narrow it.
	headWeight = 1.5
	// leastCoreWeight keeps a title that is one role word from matching every title that has the word.
	leastCoreWeight = 0.5
)

// titleWords is title_words.txt, in the form in which wordReader gives words.
type titleWords struct {
	ranks, roles, broad map[string]bool
	professions         [][]string
	families            [][]string
	// separator drops the ranks and sets the roles apart where no space does so.
	separator *strings.Replacer
}

var builtinTitleWords = sync.OnceValue(func() *titleWords {
	w := &titleWords{ranks: map[string]bool{}, roles: map[string]bool{}, broad: map[string]bool{}}
	reader := newPlainReader()
	var replacements []string
	for line := range strings.Lines(titleWordList) {
		kind, list, _ := strings.Cut(strings.TrimSpace(line), ": ")
		words := strings.Split(list, ", ")
		switch kind {
		case "profession":
			w.professions = append(w.professions, words)
		case "family":
			w.families = append(w.families, words)
		case "broad":
			for _, word := range words {
				w.broad[reader.readTitle(word)[0]] = true
			}
		case "rank", "role":
			for _, word := range words {
				key, replacement := reader.readTitle(word)[0], " "
				if kind == "role" {
					w.roles[key], replacement = true, " "+word+" "
				}
				if scriptOfRun(word) != letter || strings.Contains(word, " ") {
					replacements = append(replacements, word, replacement)
				} else if kind == "rank" {
					w.ranks[key] = true
				}
			}
		}
	}
	w.separator = strings.NewReplacer(replacements...)
	return w
})

// newPlainReader knows no run's titles or aliases.
func newPlainReader() *wordReader { return newWordReader(nil, &aliases{Spellings: true}) }

// professionOf returns the first name of the listed profession that a folded title belongs to, or "".
func professionOf(title string) string {
	for _, names := range builtinTitleWords().professions {
		if slices.ContainsFunc(names, func(name string) bool { return hasPhrase(title, name) }) {
			return names[0]
		}
	}
	return ""
}

// hasPhrase does not find "vet" in "velvet". Japanese has no spaces, so there any position counts.
func hasPhrase(text, phrase string) bool {
	before, after, found := strings.Cut(text, phrase)
	if !found || scriptOfRun(phrase) != letter {
		return found
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	return wordScript(last) != letter && scriptOfRun(after) != letter
}

// coreWords returns the words of a folded title, without ranks and numbers.
func (r *wordReader) coreWords(title string) (words []string) {
	listed := builtinTitleWords()
	for _, word := range r.read(r.runsOf(listed.separator.Replace(title))) {
		isNumber := strings.Trim(word, "0123456789") == ""
		if !listed.ranks[word] && !isNumber {
			words = appendKanjiParts(words, word)
		}
	}
	return words
}

// coreOf returns the core of a folded title, followed by its marks.
func (r *wordReader) coreOf(title string) []item {
	listed, words := builtinTitleWords(), r.coreWords(title)
	if len(words) == 0 {
		words = r.read(r.runsOf(title))
	}
	profession, core := professionOf(title), make([]item, len(words))
	for i, word := range words {
		core[i] = item{uint32(hashText(profession + " " + word)), 1}
		if listed.roles[word] {
			core[i].Weight = roleWeight
		} else if i == len(words)-1 {
			core[i].Weight = headWeight
		}
	}
	core = distinct(core)
	var total float32
	for _, word := range core {
		total += word.Weight
	}
	for i := range core {
		core[i].Weight /= max(total, leastCoreWeight)
	}
	return r.appendMarks(core, title, profession)
}

// appendKanjiParts drops a last kanji that only means "person" or "department", and cuts a long compound before its
// last two kanji. So 訪問看護師 and 看護職 share 看護, even where too few titles show where to cut.
func appendKanjiParts(words []string, word string) []string {
	if scriptOfRun(word) != kanji {
		return append(words, word)
	}
	runes := []rune(word)
	if len(runes) > 2 && strings.ContainsRune("師士職員者部課", runes[len(runes)-1]) {
		runes = runes[:len(runes)-1]
	}
	if cut := len(runes) - 2; cut >= 2 {
		return append(words, string(runes[:cut]), string(runes[cut:]))
	}
	return append(words, string(runes))
}

func hashText(text string) uint64 {
	hash := hashRun([]rune(text))
	return hash ^ hash>>32
}

// sharedWeights returns how much of each of two cores the other has.
func sharedWeights(a, b []item) (ofA, ofB float32) {
	for _, x := range a {
		for _, y := range b {
			if x.ID == y.ID {
				ofA, ofB = ofA+x.Weight, ofB+y.Weight
			}
		}
	}
	return ofA, ofB
}

// overlap is whole if either core has all of the other, as "Night nurse, intensive care" has "Nurse".
func overlap(a, b []item) fraction {
	ofA, ofB := sharedWeights(a, b)
	return min(fraction(max(ofA, ofB)*float32(whole+1)), whole)
}

// Title is what a title says about the kind of work, by the built-in lists alone.
type Title struct{ core []item }

// ReadTitle reads a job's or a person's title.
func ReadTitle(title string) Title { return Title{newPlainReader().coreOf(scout.Fold(title))} }

// NamesWork reports whether a job's title names the work of a person's title, perhaps more narrowly.
func (t Title) NamesWork(persons Title) bool {
	_, shared := sharedWeights(t.core, persons.core)
	return shared > 0.99
}
