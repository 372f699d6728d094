package scout

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPairsWithoutSomeArePackedAsIfTheyNeverWere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		pairs := make([]Pair, random.IntN(60))
		for i := range pairs {
			pairs[i] = Pair{Job: 1 + 50*random.Uint32N(12), Candidate: 1 + random.Uint32N(40_000)}
		}
		slices.SortFunc(pairs, Pair.Compare)
		pairs = slices.Compact(pairs)
		every := 1 + random.Uint32N(4)
		gone := func(num CandidateNum) bool { return num%every == 0 }
		got := PackPairs(pairs).Without(gone)
		want := PackPairs(slices.DeleteFunc(pairs, func(p Pair) bool { return gone(p.Candidate) }))
		if !bytes.Equal(got, want) {
			t.Fatalf("round %d: got %x, want %x", round, got, want)
		}
	}
}
