package match

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"scoutmail/internal/scout"
)

// blankNumber stands for a field that has no value. It sorts before every real value.
const blankNumber = -math.MaxFloat64

// numberRange is the values that a condition accepts. An end that is not set is infinite.
type numberRange struct {
	low, high   float64
	blankPasses bool
}

func (r numberRange) accepts(value float64) bool {
	if value == blankNumber {
		return r.blankPasses
	}
	return value >= r.low && value <= r.high
}

// scansBeforeIndex is about how many scans of a field cost as much as indexing it.
const scansBeforeIndex = 32

// numberField has every candidate's value of one field. It builds an index only once it has been asked many
// questions, so that explaining one job does not pay for sorting.
type numberField struct {
	values []float64

	questions atomic.Int64
	once      sync.Once
	index     *numberIndex
}

// keep narrows b to those whose value is in the range.
func (f *numberField) keep(b bitset, r numberRange) {
	if f.questions.Add(1) > scansBeforeIndex {
		f.once.Do(func() { f.index = newNumberIndex(f.values) })
		f.index.keep(b, r)
		return
	}
	for num, value := range f.values {
		b[num>>6] &^= uint64(bit(!r.accepts(value))) << (num & 63)
	}
}

// indexPrefixes is about how many bitsets a numberIndex keeps.
const indexPrefixes = 64

// numberIndex applies an end of a range with one bitset operation and a few single bits.
type numberIndex struct {
	blank bitset
	// order has the other candidates by rising value, and values the value of each.
	order    []scout.CandidateNum
	values   []float64
	prefixes []prefix
}

// prefix holds the blank candidates, and the first count of the order.
type prefix struct {
	count   int
	members bitset
}

func newNumberIndex(values []float64) *numberIndex {
	x := &numberIndex{blank: newBitset(len(values))}
	for num, value := range values {
		if value == blankNumber {
			x.blank.add(uint32(num))
		} else {
			x.order = append(x.order, uint32(num))
		}
	}
	slices.SortFunc(x.order, func(a, b scout.CandidateNum) int { return cmp.Compare(values[a], values[b]) })

	members := slices.Clone(x.blank)
	x.prefixes = []prefix{{0, x.blank}}
	for i, num := range x.order {
		x.values = append(x.values, values[num])
		members.add(num)
		count := i + 1
		longEnough := count-x.prefixes[len(x.prefixes)-1].count > len(x.order)/indexPrefixes
		// A range never ends among equal values, so a prefix does not end there either.
		if count == len(x.order) || longEnough && values[x.order[count]] != values[num] {
			x.prefixes = append(x.prefixes, prefix{count, slices.Clone(members)})
		}
	}
	return x
}

func (x *numberIndex) keep(b bitset, r numberRange) {
	tooLow := sort.SearchFloat64s(x.values, r.low)
	shorter := x.prefixes[x.firstPrefixOf(tooLow+1)-1]
	if !r.blankPasses {
		b.andNot(shorter.members)
	} else if shorter.count > 0 {
		b.andNotExcept(shorter.members, x.blank)
	}
	b.removeAll(x.order[shorter.count:tooLow])

	lowEnough := sort.Search(len(x.values), func(i int) bool { return x.values[i] > r.high })
	if lowEnough < len(x.values) {
		longer := x.prefixes[x.firstPrefixOf(lowEnough)]
		b.and(longer.members)
		b.removeAll(x.order[lowEnough:longer.count])
	}
}

// firstPrefixOf returns the index of the shortest prefix that has at least count candidates of the order.
func (x *numberIndex) firstPrefixOf(count int) int {
	return sort.Search(len(x.prefixes), func(i int) bool { return x.prefixes[i].count >= count })
}
