package outlook

import (
	"context"
	"log/slog"
	"time"

	"scoutmail/internal/scout"
)

const watchInterval = 30 * time.Second

// Watch logs a warning, once for each run that will miss its slot, until ctx is done.
func (r Reader) Watch(ctx context.Context, log *slog.Logger) {
	var warned scout.RunID
	for {
		// An outage of MySQL is reported by others, and the next round tries again.
		if run, outlook, err := r.Latest(ctx, time.Now()); err == nil && run.ID != warned && outlook.Forecast != nil && outlook.Forecast.Misses {
			warned = run.ID
			log.Warn("the run will miss its slot", "run", run.ID, "forecast", outlook.Forecast, "bottleneck", outlook.Bottleneck)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
	}
}
