package worker

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"

	"scoutmail/activities"
	"scoutmail/internal/health"
	"scoutmail/internal/throttle"
	"scoutmail/workflows"
)

// observer counts every activity, and logs the end of each step of a run.
type observer struct {
	interceptor.WorkerInterceptorBase
	log      *slog.Logger
	reporter *health.Reporter
	metrics  promauto.Factory
	used     *prometheus.GaugeVec
	waited   *prometheus.HistogramVec
	failures *prometheus.CounterVec
}

func newObserver(log *slog.Logger, reporter *health.Reporter, registry prometheus.Registerer) *observer {
	metrics, byQueue := promauto.With(registry), []string{"queue"}
	return &observer{
		log: log, reporter: reporter, metrics: metrics,
		used: metrics.NewGaugeVec(prometheus.GaugeOpts{
			Name: "scoutmail_worker_slots_used", Help: "Activities running.",
		}, byQueue),
		waited: metrics.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "scoutmail_worker_first_attempt_age_seconds",
			Help:    "How long activities had waited when their first attempt began.",
			Buckets: prometheus.ExponentialBuckets(0.05, 4, 9),
		}, byQueue),
		failures: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "scoutmail_worker_failures_total", Help: "Attempts that ended in an error.",
		}, byQueue),
	}
}

// watch exports a queue's metrics from now on, as zeros at first.
func (o *observer) watch(queue string, gate *throttle.Gate) {
	o.used.WithLabelValues(queue)
	o.waited.WithLabelValues(queue)
	o.failures.WithLabelValues(queue)
	o.metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "scoutmail_worker_slots", Help: "Activities that may run at once.",
		ConstLabels: prometheus.Labels{"queue": queue},
	}, func() float64 { return float64(gate.Limit()) })
}

func (o *observer) InterceptActivity(
	_ context.Context, next interceptor.ActivityInboundInterceptor,
) interceptor.ActivityInboundInterceptor {
	return &observed{interceptor.ActivityInboundInterceptorBase{Next: next}, o}
}

type observed struct {
	interceptor.ActivityInboundInterceptorBase
	by *observer
}

func (o *observed) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	info, began := activity.GetInfo(ctx), time.Now()
	if info.Attempt == 1 {
		o.by.waited.WithLabelValues(info.TaskQueue).Observe(info.StartedTime.Sub(info.ScheduledTime).Seconds())
	}
	used := o.by.used.WithLabelValues(info.TaskQueue)
	used.Inc()
	defer used.Dec()
	if info.TaskQueue != workflows.ControlQueue {
		o.by.reporter.Began(info.ActivityType.Name)
	}
	result, err := o.Next.ExecuteActivity(ctx, in)
	o.by.reporter.Ended(info.ActivityType.Name, err)
	if err != nil {
		o.by.failures.WithLabelValues(info.TaskQueue).Inc()
	}
	if log := o.stepLog(info.ActivityType.Name, in.Args); log != nil {
		seconds := time.Since(began).Round(time.Millisecond).Seconds()
		log = log.With("step", info.ActivityType.Name, "attempt", info.Attempt, "seconds", seconds)
		if err != nil {
			log.Warn("step failed", "error", err)
		} else {
			log.Info("step finished")
		}
	}
	return result, err
}

// stepLog returns nil for an activity that belongs to no run. Chunks and ranges count from 1, as in Temporal's UI.
func (o *observed) stepLog(name string, args []any) *slog.Logger {
	if len(args) == 0 {
		return nil
	}
	switch in := args[0].(type) {
	case activities.RunRef:
		return o.by.log.With("run", in.Run)
	case activities.PlanSlotInput:
		return o.by.log.With("run", in.Run, "slot", in.Slot.String())
	case activities.CompileInput:
		return o.by.log.With("run", in.Run, "part", in.Part+1)
	case activities.StepRef:
		if name == "Rank" {
			return o.by.log.With("run", in.Run, "range", in.N+1)
		}
		return o.by.log.With("run", in.Run, "chunk", in.N+1)
	}
	return nil
}
