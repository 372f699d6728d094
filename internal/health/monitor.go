package health

import (
	"context"
	"slices"
	"sync"
	"time"

	"scoutmail/internal/reason"
)

const (
	// checkInterval is the usual rest between two runs of a check.
	checkInterval = 2 * time.Second
	// checkLimit is how long a service may take to answer before it counts as down.
	checkLimit = 5 * time.Second
)

// Check looks for some of the causes.
type Check struct {
	find func(context.Context) []reason.Reason
	// rest is how much longer than usual it rests.
	rest time.Duration
}

// Monitor keeps a diagnosis up to date. Each check runs by itself, so a service that hangs delays no other's verdict.
type Monitor struct {
	checks []Check
	// vital counts the checks, at the start of the list, that decide whether this process is ready.
	vital int
	// checked is closed once every check has run.
	checked chan struct{}

	mu       sync.Mutex
	findings [][]reason.Reason
}

// NewMonitor returns a monitor for a process that is ready only while its vital checks find nothing.
func NewMonitor(vital []Check, others ...Check) *Monitor {
	checks := slices.Concat(vital, others)
	return &Monitor{
		checks: checks, vital: len(vital),
		checked: make(chan struct{}), findings: make([][]reason.Reason, len(checks)),
	}
}

// Diagnose runs some checks once, side by side.
func Diagnose(ctx context.Context, checks ...Check) Diagnosis {
	m := NewMonitor(checks)
	var checking sync.WaitGroup
	for i := range checks {
		checking.Go(func() { m.check(ctx, i) })
	}
	checking.Wait()
	return diagnose(m.found(len(checks)))
}

// Run repeats the checks until ctx is done.
func (m *Monitor) Run(ctx context.Context) {
	var first, all sync.WaitGroup
	first.Add(len(m.checks))
	for i, check := range m.checks {
		all.Go(func() {
			m.check(ctx, i)
			first.Done()
			for {
				select {
				case <-ctx.Done():
					return
				case <-time.After(checkInterval + check.rest):
					m.check(ctx, i)
				}
			}
		})
	}
	first.Wait()
	close(m.checked)
	all.Wait()
}

func (m *Monitor) check(ctx context.Context, i int) {
	limited, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	found := m.checks[i].find(limited)
	if ctx.Err() != nil {
		return // The process is stopping, which is no fault of the service.
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.findings[i] = found
}

// found returns the findings of the first so many checks.
func (m *Monitor) found(checks int) []reason.Reason {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Concat(m.findings[:checks]...)
}

// Latest returns the diagnosis at once. It is at most a few seconds old.
func (m *Monitor) Latest() Diagnosis { return diagnose(m.found(len(m.checks))) }

// Vital returns what keeps this process from being ready. Just after the start, it waits for the first checks.
func (m *Monitor) Vital(ctx context.Context) (Diagnosis, error) {
	select {
	case <-m.checked:
		return diagnose(m.found(m.vital)), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
