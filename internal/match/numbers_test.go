package match

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANumberFieldKeepsTheSameBeforeAndAfterItIsIndexed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ size, distinct, blankPercent int }{
		{1, 1, 0}, {70, 1, 100}, {300, 3, 20}, {1000, 400, 0}, {1000, 40, 50},
	} {
		pick := func(percent int, special float64) float64 {
			if random.IntN(100) < percent {
				return special
			}
			return float64(random.IntN(c.distinct+2) - 1)
		}
		field := &numberField{}
		for range c.size {
			field.values = append(field.values, pick(c.blankPercent, blankNumber))
		}
		for range 10 * scansBeforeIndex {
			r := numberRange{pick(30, math.Inf(-1)), pick(30, math.Inf(1)), random.IntN(2) == 0}
			got, want := newBitset(c.size), newBitset(c.size)
			for num, value := range field.values {
				if random.IntN(4) == 0 {
					continue
				}
				got.add(uint32(num))
				if r.accepts(value) {
					want.add(uint32(num))
				}
			}
			field.keep(got, r)
			require.Equal(t, want, got, "%+v, %+v", c, r)
		}
		require.NotNil(t, field.index)
	}
}
