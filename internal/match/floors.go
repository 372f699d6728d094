package match

import "sync"

// Floors remembers, between the chunks that one worker scores for one run, a key that each candidate's
// shortlist is known to reach. Entries below it are dropped early. That only saves work: whatever a
// worker remembers or forgets, the shortlists are the same.
type Floors struct {
	mu   sync.Mutex
	keys []key
	// spare keeps the memory of finished chunks' lists, which is slow to get anew from the system.
	spare [][]key
}

// NewFloors returns floors that know nothing yet.
func NewFloors(pool *Pool) *Floors { return &Floors{keys: make([]key, pool.size())} }

// exchange raises both the floors and keys to the greater of the two.
func (f *Floors) exchange(keys []key) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for num, k := range keys {
		keys[num] = max(k, f.keys[num])
		f.keys[num] = keys[num]
	}
}

func (f *Floors) borrow() (lists []key) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if last := len(f.spare) - 1; last >= 0 {
		lists, f.spare = f.spare[last], f.spare[:last]
	}
	return lists[:0]
}

func (f *Floors) giveBack(lists []key) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spare = append(f.spare, lists)
}
