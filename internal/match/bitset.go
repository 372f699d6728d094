package match

import (
	"math/bits"
	"slices"

	"github.com/kelindar/bitmap"

	"scoutmail/internal/scout"
)

// bitset has a bit for every candidate number. Conditions are combined in place in a few of these,
// where a compressed bitmap would allocate for each step of each job.
type bitset []uint64

func newBitset(size int) bitset { return make(bitset, (size+63)/64) }

func (b bitset) add(num scout.CandidateNum)      { b[num>>6] |= 1 << (num & 63) }
func (b bitset) has(num scout.CandidateNum) bool { return b[num>>6]>>(num&63)&1 != 0 }

func (b bitset) addAll(nums []scout.CandidateNum) {
	for _, num := range nums {
		b.add(num)
	}
}

func (b bitset) removeAll(nums []scout.CandidateNum) {
	for _, num := range nums {
		b[num>>6] &^= 1 << (num & 63)
	}
}

// These three take two bitsets of one length. Package bitmap has them in the processor's vector instructions.
func (b bitset) and(other bitset)    { (*bitmap.Bitmap)(&b).And(bitmap.Bitmap(other)) }
func (b bitset) or(other bitset)     { (*bitmap.Bitmap)(&b).Or(bitmap.Bitmap(other)) }
func (b bitset) andNot(other bitset) { (*bitmap.Bitmap)(&b).AndNot(bitmap.Bitmap(other)) }

// andNotExcept removes the members of other, except those that are in kept.
func (b bitset) andNotExcept(other, kept bitset) {
	for i := range b {
		b[i] &^= other[i] &^ kept[i]
	}
}

func (b bitset) count() (members int) {
	for _, word := range b {
		members += bits.OnesCount64(word)
	}
	return members
}

// members returns the members in order, in the memory of buffer if that has room.
func (b bitset) members(buffer []scout.CandidateNum) []scout.CandidateNum {
	nums := buffer[:cap(buffer)]
	// A buffer that has room for everyone spares the counting.
	if len(nums) <= 64*len(b) {
		room := b.count() + 1
		nums = slices.Grow(buffer[:0], room)[:room]
	}
	var filled [64]uint32
	found := 0
	for start := 0; start < len(b); start += len(filled) {
		// Which words are empty, and how many members the others have, are branches that cannot be predicted. So
		// these loops write whatever there is, and the next step overwrites the surplus.
		count := 0
		for i, word := range b[start:min(start+len(filled), len(b))] {
			filled[count] = uint32(start + i)
			count += bit(word != 0)
		}
		for _, i := range filled[:count] {
			word := b[i]
			first, rest := i<<6, word&(word-1)
			nums[found] = first + uint32(bits.TrailingZeros64(word))
			nums[found+1] = first + uint32(bits.TrailingZeros64(rest))
			found += 1 + bit(rest != 0)
			for rest &= rest - 1; rest != 0; rest &= rest - 1 {
				nums[found] = first + uint32(bits.TrailingZeros64(rest))
				found++
			}
		}
	}
	return nums[:found]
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

// bit returns 1 for true and 0 for false. The compiler does this without a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
