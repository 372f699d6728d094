package results

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"scoutmail/internal/scout"
)

func TestAddingPackedTotalsEqualsCountingOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var once cells
		var sum totals
		for range rapid.IntRange(0, 5).Draw(t, "additions") {
			var addition cells
			for range rapid.IntRange(0, 12).Draw(t, "counts") {
				dimension := rapid.IntRange(0, 1).Draw(t, "dimension")
				key := rapid.StringMatching(`[ab社]{0,2}`).Draw(t, "key")
				measure := rapid.IntRange(0, len(measureNames)-1).Draw(t, "measure")
				count := rapid.IntRange(0, 1<<40).Draw(t, "count")
				for _, c := range []*cells{&once, &addition} {
					c.whole.Counts[measure] += count
					c.part(dimension, key).Counts[measure] += count
				}
			}
			require.NoError(t, sum.add(addition.pack()))
		}
		require.Equal(t, once.pack(), sum.pack())
	})
}

func TestDamagedOrNewerTotalsAreRefused(t *testing.T) {
	var c cells
	c.part(0, "morning").Counts[Scouts] = 300
	packed := c.pack()
	for size := range len(packed.Parts) {
		cut := packedTotals{Format: packed.Format, Whole: packed.Whole, Parts: packed.Parts[:size]}
		require.ErrorIs(t, new(totals).add(cut), errDamaged)
	}
	packed.Format++
	require.Error(t, new(totals).add(packed))
}

func TestCoverHasEachDayOnce(t *testing.T) {
	for from := scout.Date(0); from < longSpan; from++ {
		for to := from; to < 4*longSpan; to++ {
			var want, got []scout.Date
			for day := from; day <= to; day++ {
				want = append(want, day)
			}
			for span, firstDays := range cover(from, to) {
				for _, text := range firstDays {
					first, err := scout.ParseDate(text)
					require.NoError(t, err)
					require.Zero(t, int(first)%span)
					for later := range scout.Date(span) {
						got = append(got, first+later)
					}
				}
			}
			require.ElementsMatch(t, want, got)
		}
	}
}
