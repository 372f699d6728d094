package match

import (
	"math/bits"

	"scoutmail/internal/scout"
)

// bitset has a bit for every candidate number. Conditions are combined in place in a few of these,
// where a compressed bitmap would allocate for each step of each job.
type bitset []uint64

func newBitset(size int) bitset { return make(bitset, (size+63)/64) }

func (b bitset) add(num scout.CandidateNum)      { b[num>>6] |= 1 << (num & 63) }
func (b bitset) remove(num scout.CandidateNum)   { b[num>>6] &^= 1 << (num & 63) }
func (b bitset) has(num scout.CandidateNum) bool { return b[num>>6]>>(num&63)&1 != 0 }

func (b bitset) and(other bitset) {
	for i, word := range other[:len(b)] {
		b[i] &= word
	}
}

func (b bitset) or(other bitset) {
	for i, word := range other[:len(b)] {
		b[i] |= word
	}
}

func (b bitset) andNot(other bitset) {
	for i, word := range other[:len(b)] {
		b[i] &^= word
	}
}

func (b bitset) count() (members int) {
	for _, word := range b {
		members += bits.OnesCount64(word)
	}
	return members
}

// appendTo appends the members in order.
func (b bitset) appendTo(nums []scout.CandidateNum) []scout.CandidateNum {
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			nums = append(nums, uint32(i<<6+bits.TrailingZeros64(word)))
		}
	}
	return nums
}

// without drops the members of b from nums, in place.
func (b bitset) without(nums []scout.CandidateNum) []scout.CandidateNum {
	kept := 0
	for _, num := range nums {
		nums[kept] = num
		kept += bit(!b.has(num))
	}
	return nums[:kept]
}

// set is a fixed group of candidates. A nil set is empty.
type set struct {
	Members []scout.CandidateNum
	// dense repeats Members where going through whole words is the quicker way.
	dense bitset
}

func newSet(members []scout.CandidateNum, size int) *set {
	s := &set{Members: members}
	s.index(size)
	return s
}

func (s *set) index(size int) {
	if s.len() > size/128 {
		dense := newBitset(size)
		s.addTo(dense)
		s.dense = dense
	}
}

func (s *set) len() int {
	if s == nil {
		return 0
	}
	return len(s.Members)
}

func (s *set) addTo(b bitset) {
	switch {
	case s == nil:
	case s.dense != nil:
		b.or(s.dense)
	default:
		for _, num := range s.Members {
			b.add(num)
		}
	}
}

func (s *set) removeFrom(b bitset) {
	switch {
	case s == nil:
	case s.dense != nil:
		b.andNot(s.dense)
	default:
		for _, num := range s.Members {
			b.remove(num)
		}
	}
}

// labelSets says who has each label.
type labelSets map[string]*set

func (l labelSets) add(label string, nums ...scout.CandidateNum) {
	s := l[label]
	if s == nil {
		s = &set{}
		l[label] = s
	}
	s.Members = append(s.Members, nums...)
}
