// Package throttle lowers how much work a worker takes while a service is slow. Probes measure, a
// policy decides, and a gate makes work wait.
package throttle

import (
	"context"
	"sync"
)

// Gate admits up to a limit that may change. Lowering it does not stop work that has entered.
type Gate struct {
	mu          sync.Mutex
	limit, held int
	// changed is closed when there may be room.
	changed chan struct{}
}

// NewGate returns a gate that nobody has entered.
func NewGate(limit int) *Gate { return &Gate{limit: limit, changed: make(chan struct{})} }

// Enter waits for room.
func (g *Gate) Enter(ctx context.Context) error {
	for {
		entered, changed := g.try()
		if entered {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}

// TryEnter enters if there is room now.
func (g *Gate) TryEnter() bool {
	entered, _ := g.try()
	return entered
}

func (g *Gate) try() (entered bool, changed <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if entered = g.held < g.limit; entered {
		g.held++
	}
	return entered, g.changed
}

// Leave undoes one entry.
func (g *Gate) Leave() { g.change(func() { g.held-- }) }

// SetLimit changes how many may be inside.
func (g *Gate) SetLimit(limit int) { g.change(func() { g.limit = limit }) }

// Limit returns how many may be inside.
func (g *Gate) Limit() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.limit
}

func (g *Gate) change(apply func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	apply()
	close(g.changed)
	g.changed = make(chan struct{})
}
