package match

import (
	"sync/atomic"

	"github.com/kljensen/snowball/english"
)

// stems remembers the terms of words, since stemming is slow and words repeat. A word's hash picks a pair
// of entries. Each entry has a term in its low bits, and the rest of the hash above. A new word replaces the older one.
var stems [1 << 17][2]atomic.Uint64

// stemTerm returns the term of a word that has the given hash.
func stemTerm(hash uint64, word []uint16) term {
	const termMask = 1<<termBits - 1
	pair, tag := &stems[int(termOf(hash))%len(stems)], hash&^termMask
	for i := range pair {
		if entry := pair[i].Load(); entry&^termMask == tag {
			return term(entry & termMask)
		}
	}
	runes := make([]rune, len(word))
	for i, c := range word {
		runes[i] = rune(c)
	}
	stemmed := termOf(hashRun([]rune(english.Stem(string(runes), false))))
	pair[1].Store(pair[0].Swap(tag | uint64(stemmed)))
	return stemmed
}
