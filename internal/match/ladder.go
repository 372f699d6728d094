package match

import (
	"cmp"
	"slices"
	"sort"

	"scoutmail/internal/scout"
)

// ladderRungs is about how many bitsets a ladder keeps.
const ladderRungs = 64

// ladder answers "whose value is at most this?" for one numeric field, with one bitset operation and
// a few single bits, where comparing every candidate's value would cost as much as scoring them.
type ladder struct {
	// order has every candidate number by rising value, and values the value of each.
	order  []scout.CandidateNum
	values []float64
	rungs  []rung
}

// rung holds the first count of the order.
type rung struct {
	count   int
	members bitset
}

func newLadder(values []float64) *ladder {
	l := &ladder{order: make([]scout.CandidateNum, len(values)), values: make([]float64, len(values))}
	for num := range l.order {
		l.order[num] = uint32(num)
	}
	slices.SortFunc(l.order, func(x, y scout.CandidateNum) int { return cmp.Compare(values[x], values[y]) })
	members := newBitset(len(values))
	l.rungs = []rung{{0, slices.Clone(members)}}
	for i, num := range l.order {
		l.values[i] = values[num]
		members.add(num)
		// A question never ends among equal values, so neither does a rung.
		if i+1 == len(values) || values[l.order[i+1]] != values[num] && i+1-l.rungs[len(l.rungs)-1].count > len(values)/ladderRungs {
			l.rungs = append(l.rungs, rung{i + 1, slices.Clone(members)})
		}
	}
	return l
}

// keepAtMost narrows b to those whose value is at most limit.
func (l *ladder) keepAtMost(b bitset, limit float64) {
	count := sort.Search(len(l.values), func(i int) bool { return l.values[i] > limit })
	above := l.rungs[sort.Search(len(l.rungs), func(i int) bool { return l.rungs[i].count >= count })]
	b.and(above.members)
	b.removeAll(l.order[count:above.count])
}

// keepAtLeast narrows b to those whose value is at least limit.
func (l *ladder) keepAtLeast(b bitset, limit float64) {
	count := sort.SearchFloat64s(l.values, limit)
	below := l.rungs[sort.Search(len(l.rungs), func(i int) bool { return l.rungs[i].count > count })-1]
	b.andNot(below.members)
	b.removeAll(l.order[below.count:count])
}
