package health

import (
	"context"
	"fmt"
	"os"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"scoutmail/internal/reason"
	"scoutmail/internal/store"
	"scoutmail/internal/store/installation"
	"scoutmail/internal/store/sqldb"
)

const (
	// leaveLimit fits in the time that a worker has left after draining.
	leaveLimit = time.Second
	// fullMemory is how long a step's failure for lack of space is reported, unless the step then succeeds.
	fullMemory = 2 * time.Minute
)

// Reporter writes a worker's heartbeats.
type Reporter struct {
	db       *store.Store
	id, name string
	// began asks for a heartbeat now, since a step may use up the memory before the next one is due.
	began chan struct{}

	mu   sync.Mutex
	step string
	// full is the last failure for lack of space.
	full struct {
		step string
		err  error
		at   time.Time
	}
}

// NewReporter returns the reporter of this process, which has an id in the installation.
func NewReporter(db *store.Store, id string) *Reporter {
	host, _ := os.Hostname() // Without it, the process id must do.
	name := fmt.Sprintf("%d@%s", os.Getpid(), host)
	return &Reporter{db: db, id: id, name: name, began: make(chan struct{}, 1)}
}

// Began notes the start of a heavy activity.
func (r *Reporter) Began(step string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.step != step {
		select {
		case r.began <- struct{}{}:
		default:
		}
	}
	r.step = step
}

// Ended notes the end of any activity.
func (r *Reporter) Ended(step string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case sqldb.IsFull(err):
		r.full.step, r.full.err, r.full.at = step, err, time.Now()
	case err == nil && step == r.full.step:
		r.full.err = nil
	}
}

// CheckSpace finds that MySQL is full by the worker's own work. CheckMySQL may miss that, as its row needs no room.
func (r *Reporter) CheckSpace() Check {
	return Probe(reason.MySQLFull, func(context.Context) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if time.Since(r.full.at) > fullMemory {
			return nil
		}
		return r.full.err
	})
}

// Run reports what the monitor finds until ctx is done, and then that the worker has stopped in good order.
// It ignores errors, since the monitor reports an outage of MySQL and the next heartbeat tries again.
func (r *Reporter) Run(ctx context.Context, m *Monitor) {
	for ctx.Err() == nil {
		limited, cancel := context.WithTimeout(ctx, checkLimit)
		_ = r.db.Installation.SaveHeartbeat(limited, r.heartbeat(m))
		cancel()
		select {
		case <-ctx.Done():
		case <-r.began:
		case <-time.After(checkInterval):
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveLimit)
	defer cancel()
	_ = r.db.Installation.ClearHeartbeat(ctx, r.id)
}

func (r *Reporter) heartbeat(m *Monitor) installation.Heartbeat {
	// A heartbeat that arrives shows that these have passed.
	passed := []reason.Code{reason.MySQLDown, reason.MySQLReadOnly, reason.MySQLStalled}
	problems := slices.DeleteFunc(m.found(len(m.checks)), func(found reason.Reason) bool {
		return slices.Contains(passed, found.Code)
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	return installation.Heartbeat{ID: r.id, Name: r.name, Step: r.step, MemoryMiB: memoryMiB(), Problems: problems}
}

func memoryMiB() int {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int((samples[0].Value.Uint64() - samples[1].Value.Uint64()) >> 20)
}
