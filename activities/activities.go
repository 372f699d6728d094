// Package activities is what workflows call. An activity heartbeats, calls into internal/, and says
// which errors are not worth retrying. Inputs and results carry only ids, ranges and counts.
package activities

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

const heartbeatInterval = time.Second

// Progress is what a heartbeat tells of an activity. It is only shown: checkpoints are in MySQL.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

// heartbeat beats until it is stopped. Every call to a service has its own deadline, so a beat need
// only show that the worker is alive.
type heartbeat struct {
	stop     context.CancelFunc
	mu       sync.Mutex
	progress Progress
}

func startHeartbeat(ctx context.Context) *heartbeat {
	h := &heartbeat{}
	ctx, h.stop = context.WithCancel(ctx)
	go func() {
		ticker := time.NewTicker(heartbeatInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				h.mu.Lock()
				progress := h.progress
				h.mu.Unlock()
				activity.RecordHeartbeat(ctx, progress)
			}
		}
	}()
	return h
}

func (h *heartbeat) report(done, total int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.progress = Progress{done, total}
}

// finalIf makes err non-retryable if it is one of the causes. All else is taken for an outage.
func finalIf(err error, causes ...error) error {
	for _, cause := range causes {
		if errors.Is(err, cause) {
			return temporal.NewNonRetryableApplicationError(err.Error(), "Final", nil)
		}
	}
	return err
}
