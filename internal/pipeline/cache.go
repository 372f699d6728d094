package pipeline

import (
	"sync"
	"time"

	"scoutmail/internal/scout"
)

// cacheIdle is how long a worker holds a run's data after last using it.
const cacheIdle = time.Minute

// cacheKey names a run, one of its shards, or a revision.
type cacheKey struct {
	run      scout.RunID
	shard    int
	revision int64
}

// cache holds one value. Matches run one at a time, and go through their shards in order, so one is enough.
type cache[T any] struct {
	mu     sync.Mutex
	key    cacheKey
	value  T
	expiry *time.Timer
}

// get returns the key's value. Callers who arrive during a load wait for it.
func (c *cache[T]) get(key cacheKey, load func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.key != key {
		c.empty()
		value, err := load()
		if err != nil {
			return value, err
		}
		c.key, c.value = key, value
	}
	if c.expiry != nil {
		c.expiry.Stop()
	}
	c.expiry = time.AfterFunc(cacheIdle, c.drop)
	return c.value, nil
}

func (c *cache[T]) put(key cacheKey, value T) {
	c.drop()
	_, _ = c.get(key, func() (T, error) { return value, nil })
}

// take returns the key's value and forgets it. It returns the zero value if there is none.
func (c *cache[T]) take(key cacheKey) (value T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.key == key {
		value = c.value
	}
	c.empty()
	return value
}

func (c *cache[T]) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.empty()
}

func (c *cache[T]) empty() {
	var none T
	c.key, c.value = cacheKey{}, none
}
