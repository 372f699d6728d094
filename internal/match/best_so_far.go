package match

import (
	"slices"
	"sync"
)

// BestSoFar remembers each candidate's best jobs in the chunks that one worker has scored for one run. A
// pair that ranks below them all is dropped early. That only saves work: whatever a worker remembers or
// forgets, the shortlists are the same.
type BestSoFar struct {
	size int

	mu     sync.Mutex
	lists  []key
	floors []key
	spare  []*workspace
}

// NewBestSoFar returns bestSoFar that know nothing yet.
func NewBestSoFar(pool *Pool) *BestSoFar {
	size := pool.Settings.ShortlistSize
	return &BestSoFar{size: size, lists: make([]key, pool.size()*size), floors: make([]key, pool.size())}
}

// raise lifts the seats' floors to what is known.
func (l *BestSoFar) raise(seats []seat) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for num, floor := range l.floors {
		seats[num].floor = floor
	}
}

// admit takes in a finished chunk's lists, and lifts its floors. A chunk may be scored twice, and its jobs count once.
func (l *BestSoFar) admit(s *Shortlister) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for num := range s.seats {
		seat := &s.seats[num]
		if seat.slot == 0 {
			continue
		}
		leading := best(l.lists[num*l.size:][:l.size])
		for _, k := range s.list(seat) {
			if k > leading.floor() && !slices.Contains(leading, k) {
				leading.replaceFloor(k)
			}
		}
		seat.floor, l.floors[num] = leading.floor(), leading.floor()
	}
}

func (l *BestSoFar) borrow() *workspace {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := len(l.spare) - 1
	if last < 0 {
		return &workspace{seats: make([]seat, len(l.floors))}
	}
	w := l.spare[last]
	l.spare = l.spare[:last]
	return w
}

func (l *BestSoFar) giveBack(w *workspace) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spare = append(l.spare, w)
}
