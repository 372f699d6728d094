package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"
)

// skew draws ranks below n by a power law. Unlike rand.Zipf it takes exponents of 1 and less,
// which is where popularity in a job market lies.
type skew struct {
	n                int
	power, low, span float64
}

// firstRank shifts the curve so that the commonest item does not dwarf the next.
const firstRank = 1.55

func newSkew(n int, exponent float64) skew {
	s := skew{n: n, power: 1 - exponent}
	area := math.Log
	if s.power != 0 {
		area = func(x float64) float64 { return math.Pow(x, s.power) }
	}
	s.low = area(firstRank)
	s.span = area(firstRank+float64(n)) - s.low
	return s
}

func (s skew) rank(r *rand.Rand) int {
	x := s.low + s.span*r.Float64()
	if s.power != 0 {
		x = math.Log(x) / s.power
	}
	return min(int(math.Exp(x)-firstRank), s.n-1)
}

const longestRanking = compoundsPerTrade + jargonPerTrade

// ranking is a list of labels, the commonest first.
type ranking struct {
	skew
	labels []string
}

func newRanking(labels []string, exponent float64) ranking {
	return ranking{newSkew(len(labels), exponent), labels}
}

// draw adds the results of n draws to a set. Repeats are dropped, so it may add fewer.
func (k ranking) draw(r *rand.Rand, set []string, n int) []string {
	// Comparing ranks is cheaper than comparing strings, so only earlier members need the latter.
	earlier, drawn := set, [longestRanking]bool{}
	set = slices.Grow(set, n)
	for range n {
		rank := k.rank(r)
		if !drawn[rank] && !slices.Contains(earlier, k.labels[rank]) {
			set = append(set, k.labels[rank])
		}
		drawn[rank] = true
	}
	return set
}

func include[T comparable](set []T, item T) []T {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func chance(r *rand.Rand, p float64) bool { return r.Float64() < p }
