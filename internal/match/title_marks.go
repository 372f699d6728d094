package match

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The weight that two cores share does not say whether the shared words name the work: "Line Cook" and "Assembly Line
// Worker" share as much as "Line Cook" and "Prep Cook". So a core also has marks, which are items with no weight.
// A title is cut into phrases. Each has a mark for its head, the last word that is not a role, and one for its family.

const (
	maxPhrases = 8
	// maxFamilyWords is the length of the longest title in a family.
	maxFamilyWords = 4
	// familyBit is set in the id of a family's mark, and clear in that of a head's.
	familyBit = 1
)

var phraseBreak = regexp.MustCompile(`[,;:|/&!()\[\]【】「」・、。★◆]| (-|–|—|and|at|for|in|with) `)

// familyMarks has each family's mark by the familyKey of its titles.
var familyMarks = sync.OnceValue(func() map[string]uint32 {
	marks, reader := map[string]uint32{}, newPlainReader()
	for _, titles := range builtinTitleWords().families {
		for _, title := range titles {
			marks[familyKey(professionOf(title), reader.coreWords(title))] = uint32(hashText(titles[0])) | familyBit
		}
	}
	return marks
})

// familyKey joins the words, since each run cuts compounds in its own way.
func familyKey(profession string, words []string) string {
	return profession + " " + strings.Join(words, "")
}

// appendMarks adds the marks of a folded title to its core.
func (r *wordReader) appendMarks(core []item, title, profession string) []item {
	listed := builtinTitleWords()
	mark := func(id uint32) {
		if !slices.Contains(core, item{ID: id}) {
			core = append(core, item{ID: id})
		}
	}
	for _, phrase := range phraseBreak.Split(title, maxPhrases) {
		for words := r.coreWords(phrase); len(words) > 0; words = words[:len(words)-1] {
			for n := 1; n <= min(len(words), maxFamilyWords); n++ {
				if family, ok := familyMarks()[familyKey(profession, words[len(words)-n:])]; ok {
					mark(family)
				}
			}
			last := words[len(words)-1]
			if listed.roles[last] {
				continue
			}
			for _, word := range words {
				// Either half of a kanji compound may name the work, as in 経理事務 and 法人営業.
				isHead := word == last || scriptOfRun(word) == kanji && scriptOfRun(last) == kanji
				if isHead && !listed.broad[word] && !listed.roles[word] {
					mark(uint32(hashText("head "+profession+" "+word)) &^ familyBit)
				}
			}
			break
		}
	}
	return core
}

// titleRelation says how two titles stand to each other, beyond the weight that they share.
type titleRelation int

const (
	// byWeight leaves it to the shared weight.
	byWeight titleRelation = iota
	// sharingAWord is for titles that each have words of their own, and share one that is not the head of both.
	sharingAWord
	ofOneFamily
	// ofOtherFamilies is for titles that both have a family, and share neither that nor a head.
	ofOtherFamilies
)

func relate(a, b []item) titleRelation {
	words, heads := 0, 0
	for _, x := range a {
		switch {
		case !slices.ContainsFunc(b, func(y item) bool { return x.ID == y.ID }):
		case x.Weight > 0:
			words++
		case x.ID&familyBit != 0:
			return ofOneFamily
		default:
			heads++
		}
	}
	switch {
	case heads > 0:
	case hasFamily(a) && hasFamily(b):
		return ofOtherFamilies
	case words == 1 && hasSeveralWords(a) && hasSeveralWords(b):
		return sharingAWord
	}
	return byWeight
}

func hasFamily(core []item) bool {
	return slices.ContainsFunc(core, func(x item) bool { return x.Weight == 0 && x.ID&familyBit != 0 })
}

// hasSeveralWords relies on a core's words coming before its marks.
func hasSeveralWords(core []item) bool { return len(core) > 1 && core[1].Weight > 0 }

// IsRelated reports whether two titles share a head or a family.
func (t Title) IsRelated(other Title) bool {
	return slices.ContainsFunc(t.core, func(x item) bool { return x.Weight == 0 && slices.Contains(other.core, x) })
}
