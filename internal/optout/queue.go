package optout

import (
	"context"
	"time"
)

// queueInterval is how often a server looks for unsubscribes that met a lock.
const queueInterval = time.Second

// EmptyQueue moves queued unsubscribes to the opt-outs until ctx is done, whichever process queued them.
func (s *Site) EmptyQueue(ctx context.Context) {
	for failing := false; ; {
		err := s.Store.Consent.EmptyQueue(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.Warn("unsubscribes may be waiting in their queue, where they stop mail all the same", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(queueInterval):
		}
	}
}
