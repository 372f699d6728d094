package memory_test

import (
	"slices"
	"testing"

	"scoutmail/internal/memory"
)

func TestHintsLeaveAnySliceAsItWas(t *testing.T) {
	all := make([]uint32, 1<<21)
	for i := range all {
		all[i] = uint32(i)
	}
	for _, items := range [][]uint32{nil, all[:0], all[1:2:2], all[len(all):], all[3:], all} {
		want := slices.Clone(items)
		memory.Prefetch(items)
		memory.UseHugePages(items)
		if !slices.Equal(items, want) {
			t.Errorf("a slice of %d items has changed", len(items))
		}
	}
}
