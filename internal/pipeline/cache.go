package pipeline

import (
	"sync"
	"time"

	"scoutmail/internal/scout"
)

// cacheIdle is how long a worker holds a run's data after last using it.
const cacheIdle = time.Minute

// cache holds a value for one run. Matches run one at a time, so one is enough.
type cache[T any] struct {
	mu     sync.Mutex
	run    scout.RunID
	value  T
	expiry *time.Timer
}

// get returns the run's value. Callers who arrive during a load wait for it.
func (c *cache[T]) get(run scout.RunID, load func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.run != run {
		c.empty()
		value, err := load()
		if err != nil {
			return value, err
		}
		c.run, c.value = run, value
	}
	if c.expiry != nil {
		c.expiry.Stop()
	}
	c.expiry = time.AfterFunc(cacheIdle, c.drop)
	return c.value, nil
}

func (c *cache[T]) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.empty()
}

func (c *cache[T]) empty() {
	var none T
	c.run, c.value = 0, none
}
