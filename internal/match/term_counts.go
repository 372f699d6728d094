package match

import (
	"math"
	"math/bits"
	"slices"
)

// termCount packs a term above the times that it occurs.
type termCount uint32

func (c termCount) term() term { return term(c >> 8) }
func (c termCount) times() int { return int(c & 0xFF) }

// termCounter reduces documents to their distinct terms. It serves one goroutine.
type termCounter struct {
	reader *termReader
	terms  []term
	// places is a hash table of where each term is counted, plus 1. Sized for one document, it stays in the cache.
	places []uint32
}

func newTermCounter(aliases *aliases) *termCounter {
	return &termCounter{reader: newTermReader(aliases)}
}

// count appends the distinct terms of the texts, in order of first appearance.
func (c *termCounter) count(counts []termCount, texts []string) []termCount {
	c.terms = c.terms[:0]
	for _, text := range texts {
		c.terms = c.reader.read(c.terms, text)
	}
	size := 8 << bits.Len(uint(len(c.terms)))
	c.places = slices.Grow(c.places[:0], size)[:size]
	clear(c.places)
	for _, t := range c.terms {
		at := int(t) & (size - 1)
		for c.places[at] != 0 && counts[c.places[at]-1].term() != t {
			at = (at + 1) & (size - 1)
		}
		if c.places[at] == 0 {
			counts = append(counts, termCount(t<<8))
			c.places[at] = uint32(len(counts))
		}
		count := &counts[c.places[at]-1]
		*count += termCount(bit(count.times() < math.MaxUint8))
	}
	return counts
}
