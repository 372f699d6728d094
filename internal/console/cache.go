package console

import (
	"context"
	"sync"
	"time"
)

const (
	// countWait is how long a page waits, in all, for counts that are not cached. It then shows without them, and
	// the browser asks again.
	countWait = 150 * time.Millisecond
	loadLimit = 30 * time.Second
	// retryAfter is how long a failed load is remembered.
	retryAfter   = 5 * time.Second
	cacheEntries = 2000
)

// cache caches slow counts. A caller that stops waiting for a stale count to be renewed gets the old value.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*cacheEntry[V]
}

type cacheEntry[V any] struct {
	value    V
	err      error
	loadedAt time.Time
	// loading is closed when the load under way ends, and is nil if there is none.
	loading chan struct{}
}

// get returns a key's value, or nil if ctx ends before there is any. The load outlives ctx.
func (m *cache[K, V]) get(
	ctx context.Context, key K, maxAge time.Duration, load func(context.Context) (V, error),
) (*V, error) {
	m.mu.Lock()
	e := m.entries[key]
	if e == nil {
		if m.entries == nil || len(m.entries) >= cacheEntries {
			m.entries = map[K]*cacheEntry[V]{}
		}
		e = new(cacheEntry[V])
		m.entries[key] = e
	}
	if e.err != nil {
		maxAge = retryAfter
	}
	stale := e.loadedAt.IsZero() || time.Since(e.loadedAt) >= maxAge
	if stale && e.loading == nil {
		e.loading = make(chan struct{})
		go m.renew(context.WithoutCancel(ctx), e, load)
	}
	loading := e.loading
	m.mu.Unlock()

	if stale {
		select {
		case <-loading:
		case <-ctx.Done():
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if e.loadedAt.IsZero() || e.err != nil {
		return nil, e.err
	}
	return new(e.value), nil
}

func (m *cache[K, V]) renew(ctx context.Context, e *cacheEntry[V], load func(context.Context) (V, error)) {
	ctx, cancel := context.WithTimeout(ctx, loadLimit)
	defer cancel()
	value, err := load(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	close(e.loading)
	e.value, e.err, e.loadedAt, e.loading = value, err, time.Now(), nil
}
