package match

import (
	"slices"
	"sync"

	"scoutmail/internal/memory"
	"scoutmail/internal/scout"
)

// BestSoFar remembers each candidate's best jobs in the chunks that one worker has scored for one run. A pair that
// ranks below them all is dropped early. That only saves work: the shortlists are the same without it.
type BestSoFar struct {
	size int

	mu     sync.Mutex
	lists  []key
	floors []scout.Score
	spare  []*workspace
}

// NewBestSoFar returns one that has seen no chunk.
func NewBestSoFar(pool *Pool) *BestSoFar {
	size := pool.Settings.ShortlistSize
	b := &BestSoFar{size: size, lists: make([]key, pool.size()*size), floors: make([]scout.Score, pool.size())}
	memory.UseHugePages(b.lists)
	return b
}

// reset gives each candidate an empty list, and the floor that earlier chunks have shown.
func (b *BestSoFar) reset(w *workspace) {
	w.lists = w.lists[:w.listSize]
	b.mu.Lock()
	defer b.mu.Unlock()
	for num, floor := range b.floors {
		w.rows[num].floor, w.rows[num].slot = floor, 0
	}
}

// merge takes in a finished chunk's lists. It calls visit with each, and with the lowest key that can still be on
// that candidate's shortlist. A job that is scored twice counts once.
func (b *BestSoFar) merge(w *workspace, visit func(num int, list topKeys, floor key)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for num := range w.rows {
		slot := w.rows[num].slot
		if slot == 0 {
			continue
		}
		list, top := w.list(slot), topKeys(b.lists[num*b.size:][:b.size])
		for _, k := range list {
			if k > top.floor() && !slices.Contains(top, k) {
				top.replaceFloor(k)
			}
		}
		b.floors[num] = top.floor().score()
		visit(num, list, top.floor())
	}
}

// borrow returns a spare workspace, or nil.
func (b *BestSoFar) borrow() *workspace {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := len(b.spare) - 1
	if last < 0 {
		return nil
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
