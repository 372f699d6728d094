// Package telemetry gives Prometheus the state of a whole installation. It is read at each scrape, so
// every server gives the same figures, with or without workers.
package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"scoutmail/internal/forecast"
	"scoutmail/internal/reputation"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

const (
	// scrapeLimit is within the 10 seconds that Prometheus waits by default.
	scrapeLimit = 8 * time.Second
	// slotMemory is how long a slot is still counted after it has ended.
	slotMemory  = 12 * time.Hour
	recentSlots = 100
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("scoutmail_"+name, help, labels, nil)
}

var (
	serviceUp      = gauge("service_up", "1 if the service answered this scrape.", "dependency")
	queueDepth     = gauge("queue_depth", "Tasks waiting in a Temporal queue.", "queue", "type")
	queueOldest    = gauge("queue_oldest_seconds", "Age of the oldest of them.", "queue", "type")
	workers        = gauge("workers", "Workers that have polled lately.")
	desiredWorkers = gauge("desired_workers", "Workers there should be. It rises before a match or a slot.")
	deadJobs       = gauge("dead_jobs", "Jobs that the latest finished run left out.")
	publishedAge   = gauge("published_run_age_seconds", "Time since the current run was published.")
	runState       = gauge("run_state", "1 for the state of the newest run.", "state")
	runSpent       = gauge("run_spent_seconds", "Where the newest run's time went.", "part")
	runFinish      = gauge("run_finish_timestamp_seconds", "When the running run should finish.")
	runSlot        = gauge("run_slot_timestamp_seconds", "When the slot that it must be ready for starts.")
	runMisses      = gauge("run_misses_slot", "1 if the running run will miss that slot.")
	slots          = gauge("slots", "Slots that are unfinished or ended in the last 12 hours.", "status")
	mails          = gauge("mails", "The mails of those slots.", "state")
)

// Queue is the backlog of one type of task in one of Temporal's queues.
type Queue struct {
	Name, Type string
	Depth      int64
	Oldest     time.Duration
}

// Temporal is what only Temporal knows.
type Temporal interface {
	Queues(context.Context) ([]Queue, error)
	Workers(context.Context) (int, error)
	// Housekeeping reports whether a daily pull, an erasure, a prune or an index is under way.
	Housekeeping(context.Context) (bool, error)
}

// Installation is a Prometheus collector. What a service that is down would have told is left out.
type Installation struct {
	Forecasts  forecast.Reader
	Reputation *reputation.Reader
	// Temporal is nil if no setting says where it is.
	Temporal Temporal
	Demand   Demand
	Log      *slog.Logger
}

// Describe promises nothing, since which metrics there are depends on what answers.
func (*Installation) Describe(chan<- *prometheus.Desc) {}

// Collect reads MySQL and Temporal side by side, so that neither's outage hides the other's figures.
func (in *Installation) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeLimit)
	defer cancel()
	out, now := sink(metrics), time.Now()
	var (
		reading                  sync.WaitGroup
		matching, sending, other bool
	)
	read := func(service string, work func() error) {
		reading.Go(func() {
			err := work()
			if err != nil {
				in.Log.Warn("cannot read the metrics", "service", service, "error", err)
			}
			out.flag(serviceUp, err == nil, service)
		})
	}
	read("MySQL", func() (err error) {
		if matching, err = in.collectRuns(ctx, out, now); err == nil {
			sending, err = in.collectSlots(ctx, out, now)
		}
		if err != nil {
			// One failed read must not scale the workers down in the middle of a slot.
			sending = true
			return err
		}
		return in.collectReputation(ctx, out, now)
	})
	read("Temporal", func() (err error) {
		if other, err = in.collectQueues(ctx, out); err == nil && !other {
			other, err = in.Temporal.Housekeeping(ctx)
		}
		return err
	})
	reading.Wait()
	out.set(desiredWorkers, float64(in.Demand.workers(now, matching || sending, other)))
}

type sink chan<- prometheus.Metric

func (s sink) set(desc *prometheus.Desc, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (s sink) flag(desc *prometheus.Desc, holds bool, labels ...string) {
	value := 0.0
	if holds {
		value = 1
	}
	s.set(desc, value, labels...)
}

func (in *Installation) collectQueues(ctx context.Context, out sink) (queued bool, err error) {
	if in.Temporal == nil {
		return false, errors.New("TEMPORAL_ADDRESS is not set")
	}
	queues, err := in.Temporal.Queues(ctx)
	if err != nil {
		return false, err
	}
	for _, q := range queues {
		out.set(queueDepth, float64(q.Depth), q.Name, q.Type)
		out.set(queueOldest, q.Oldest.Seconds(), q.Name, q.Type)
	}
	polling, err := in.Temporal.Workers(ctx)
	if err == nil {
		out.set(workers, float64(polling))
	}
	return slices.ContainsFunc(queues, func(q Queue) bool { return q.Depth > 0 }), err
}

func (in *Installation) collectRuns(ctx context.Context, out sink, now time.Time) (running bool, err error) {
	run, view, err := in.Forecasts.Latest(ctx, now)
	if err != nil {
		return false, unlessAbsent(err)
	}
	for _, state := range []scout.RunState{scout.RunRunning, scout.RunPublished, scout.RunFailed, scout.RunCancelled} {
		out.flag(runState, run.State == state, string(state))
	}
	if b := view.Bottleneck; b != nil {
		parts := map[string]time.Duration{"Solr": b.Solr, "scoring": b.Scoring, "MySQL": b.MySQL, "waiting": b.Waiting}
		for part, took := range parts {
			out.set(runSpent, took.Seconds(), part)
		}
	}
	f := view.Forecast
	running = f != nil
	out.flag(runMisses, running && f.Misses)
	if running && !f.Finish.IsZero() {
		out.set(runFinish, float64(f.Finish.Unix()))
	}
	if running && f.Slot != "" {
		out.set(runSlot, float64(f.SlotAt.Unix()))
	}
	if run, err = in.Forecasts.Store.Runs.LastVerdict(ctx); err != nil {
		return running, unlessAbsent(err)
	}
	out.set(deadJobs, float64(run.DeadJobs))
	if run, err = in.Forecasts.Store.Runs.CurrentRun(ctx); err != nil {
		return running, unlessAbsent(err)
	}
	out.set(publishedAge, now.Sub(run.EndedAt).Seconds())
	return running, nil
}

func unlessAbsent(err error) error {
	if errors.Is(err, sqldb.ErrNotFound) {
		return nil
	}
	return err
}

func (in *Installation) collectSlots(ctx context.Context, out sink, now time.Time) (sending bool, err error) {
	recent, err := in.Forecasts.Store.Ledger.RecentSlots(ctx, recentSlots)
	if err != nil {
		return false, err
	}
	statuses := map[string]int{
		"waiting":   0,
		"sending":   0,
		"held":      0,
		"paused":    0,
		"finished":  0,
		"cancelled": 0,
		"abandoned": 0,
	}
	states := byState(new(scout.Slot), scout.Tally{})
	for _, slot := range recent {
		if slot.Ended() && now.Sub(slot.EndedAt) > slotMemory {
			continue
		}
		t, err := in.Forecasts.Store.Ledger.Tally(ctx, slot)
		if err != nil {
			return false, err
		}
		for state, n := range byState(slot, t) {
			states[state] += n
		}
		statuses[slot.Status()]++
		sending = sending || !slot.Ended() && slot.Brake == "" && now.Before(slot.ExpiresAt)
	}
	for status, n := range statuses {
		out.set(slots, float64(n), status)
	}
	for state, n := range states {
		out.set(mails, float64(n), string(state))
	}
	return sending, nil
}

func byState(slot *scout.Slot, t scout.Tally) map[scout.DeliveryState]int {
	ranOut, cancelled := slot.SplitExpired(t)
	return map[scout.DeliveryState]int{
		scout.Pending: t.Pending, scout.Sent: t.Sent, scout.Bounced: t.Bounced, scout.Suppressed: t.Suppressed,
		scout.Failed: t.Failed, scout.Expired: ranOut, scout.Cancelled: cancelled, scout.Unknown: t.Unknown,
	}
}
