package match

import (
	"slices"

	"scoutmail/internal/scout"
)

// key orders entries by score and then by id, so that the greater key is the better entry and no two
// are equal. 0 is below every entry. Its low byte carries the pair's fit along.
type key uint64

func keyOf(score scout.Score, idOrder uint32) key { return key(score)<<40 | key(^idOrder)<<8 }

func (k key) withFit(fit scout.Fit) key { return k | key(fit) }

func (k key) score() scout.Score { return scout.Score(k >> 40) }
func (k key) idOrder() uint32    { return ^uint32(k >> 8) }
func (k key) fit() scout.Fit     { return scout.Fit(k) }

// topKeys keeps the greatest keys offered to it, as a heap with the least first. It starts as zeros.
type topKeys []key

// floor is what a key must exceed to get in.
func (b topKeys) floor() key { return b[0] }

func (b topKeys) offer(k key) {
	if k > b.floor() {
		b.replaceFloor(k)
	}
}

// replaceFloor takes in a key above the floor.
func (b topKeys) replaceFloor(k key) {
	i := 0
	for child := 1; child < len(b); child = 2*i + 1 {
		if child+1 < len(b) {
			child += bit(b[child+1] < b[child])
		}
		if b[child] >= k {
			break
		}
		b[i], i = b[child], child
	}
	b[i] = k
}

// sorted returns the keys, best first. b is no longer a heap afterwards.
func (b topKeys) sorted() []key {
	slices.Sort(b)
	slices.Reverse(b)
	if empty := slices.Index(b, 0); empty >= 0 {
		return b[:empty]
	}
	return b
}
