package match

import (
	"slices"
	"sync"
)

// BestSoFar remembers each candidate's best jobs in the chunks that one worker has scored for one run. A pair that
// ranks below them all is dropped early. That only saves work: the shortlists are the same without it.
type BestSoFar struct {
	size int

	mu     sync.Mutex
	lists  []key
	floors []key
	spare  []*workspace
}

// NewBestSoFar returns one that has seen no chunk.
func NewBestSoFar(pool *Pool) *BestSoFar {
	size := pool.Settings.ShortlistSize
	return &BestSoFar{size: size, lists: make([]key, pool.size()*size), floors: make([]key, pool.size())}
}

// copyFloors sets each candidate's floor to what earlier chunks have shown.
func (b *BestSoFar) copyFloors(states []candidateState) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for num, floor := range b.floors {
		states[num].floor = floor
	}
}

// merge takes in a finished chunk's lists, and raises its floors. A job that is scored twice counts once.
func (b *BestSoFar) merge(s *Shortlister) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for num := range s.states {
		state := &s.states[num]
		if state.slot == 0 {
			continue
		}
		top := topKeys(b.lists[num*b.size:][:b.size])
		for _, k := range s.list(state) {
			if k > top.floor() && !slices.Contains(top, k) {
				top.replaceFloor(k)
			}
		}
		state.floor, b.floors[num] = top.floor(), top.floor()
	}
}

func (b *BestSoFar) borrow() *workspace {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := len(b.spare) - 1
	if last < 0 {
		return &workspace{states: make([]candidateState, len(b.floors))}
	}
	w := b.spare[last]
	b.spare = b.spare[:last]
	return w
}

func (b *BestSoFar) giveBack(w *workspace) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spare = append(b.spare, w)
}
