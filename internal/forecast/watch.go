package forecast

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
		run, report, err := r.Latest(ctx, time.Now())
		if err == nil && run.ID != warned && report.Forecast != nil && report.Forecast.Misses {
			warned = run.ID
			log.Warn("the run will miss its slot",
				"run", run.ID, "forecast", report.Forecast, "bottleneck", report.Bottleneck)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
	}
}
