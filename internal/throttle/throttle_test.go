package throttle

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

func TestOnlyLastingSlownessLowersTheLimit(t *testing.T) {
	// Each round is a letter: the first service is slow, the second, both, or neither.
	for rounds, want := range map[string]struct {
		limit  int
		blamed []bool
	}{
		"aaa.aaa.aaa":          {8, []bool{false, false}},
		"abababababab":         {8, []bool{false, false}},
		"aaaa":                 {4, []bool{true, false}},
		"XXXX":                 {4, []bool{true, true}},
		"bbbbbbbbbbbbbbbbbbbb": {1, []bool{false, true}},
		"bbbbbbbb.b.b.":        {2, []bool{false, true}},
		"bbbbbbbb..":           {4, []bool{false, true}},
		"bbbbbbbb........":     {8, []bool{false, false}},
	} {
		p := newPolicy(8, 2)
		for _, round := range rounds {
			p.observe([]bool{round == 'a' || round == 'X', round == 'b' || round == 'X'})
		}
		if p.limit != want.limit || !slices.Equal(p.blamed, want.blamed) {
			t.Errorf("after %s the limit is %d for %v, want %v", rounds, p.limit, p.blamed, want)
		}
	}
}

func TestTheGateFollowsItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		gate, results := NewGate(2), make(chan error, 6)
		for range cap(results) {
			go func() { results <- gate.Enter(ctx) }()
		}
		after := func(what string, change func(), want int) {
			change()
			synctest.Wait()
			if len(results) != want || gate.TryEnter() {
				t.Fatalf("after %s, %d have stopped waiting, want %d and no room", what, len(results), want)
			}
		}
		after("the start", func() {}, 2)
		after("lowering the limit", func() { gate.SetLimit(1) }, 2)
		after("one has left", gate.Leave, 2)
		after("both have left", gate.Leave, 3)
		after("raising the limit", func() { gate.SetLimit(3) }, 5)
		after("cancelling", cancel, 6)
		for i := range cap(results) {
			if err := <-results; (err != nil) != (i == 5) {
				t.Errorf("waiter %d got %v, and only the last was cancelled", i, err)
			}
		}
	})
}
