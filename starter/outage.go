package starter

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"

	"scoutmail/internal/store/sqldb"
)

// retryOutages repeats a call until no outage of MySQL or Temporal gets in its way. A reply may be lost
// after the work is done, so the call must be safe to repeat.
func retryOutages[R any](ctx context.Context, watch Watcher, call func() (R, error)) (R, error) {
	for {
		result, err := call()
		if ctx.Err() != nil || !IsOutage(err) {
			return result, err
		}
		if watch != nil {
			watch(Progress{Stage: "waiting", Trouble: "still waiting, after: " + err.Error()})
		}
		select {
		case <-ctx.Done():
			return result, err
		case <-time.After(pollInterval):
		}
	}
}

// IsOutage reports whether err means that MySQL or Temporal is away or busy.
func IsOutage(err error) bool {
	_, unavailable := errors.AsType[*serviceerror.Unavailable](err)
	_, exhausted := errors.AsType[*serviceerror.ResourceExhausted](err)
	_, late := errors.AsType[*serviceerror.DeadlineExceeded](err)
	return unavailable || exhausted || late || errors.Is(err, context.DeadlineExceeded) || sqldb.IsOutage(err)
}
