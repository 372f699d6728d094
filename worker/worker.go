// Package worker registers the workflows and activities, polls for their tasks, and drains.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"

	"scoutmail/activities"
	"scoutmail/internal/health"
	"scoutmail/internal/throttle"
	"scoutmail/workflows"
)

const (
	// drainTimeout is how long running activities get to finish after a stop. What is cut short is retried.
	drainTimeout = 8 * time.Second
	// stopLimit bounds the whole stop, since the SDK also waits to take leave of a Temporal that may be silent.
	stopLimit = 8500 * time.Millisecond
	// controlSlots is generous, because control activities are brief.
	controlSlots = 64
	// mailSlots bounds the slots that plan or wait their turn. The sender bounds the connections.
	mailSlots = 8
	// housekeepingSlots has room for an erasure or an index beside a prune or two.
	housekeepingSlots = 3
	// workflowSlots bounds the workflow tasks in progress, each of which takes milliseconds.
	workflowSlots = 32
	// Each poller holds a slot, so there are far fewer of them than slots where there are many.
	controlPollers, otherPollers = 4, 2
)

// Options are the activities that a worker serves, and its limits.
type Options struct {
	// Matching and Mailing serve their own queues, and their Control twins serve the control queue. Give those
	// three queues separate pools, so that none can take another's connections.
	Matching        *activities.Matching
	Mailing         *activities.Mailing
	ControlMatching *activities.Matching
	ControlMailing  *activities.Mailing
	// Importing serves the mail queue, and Housekeeping its own. Neither may use the mail's pool.
	Importing    *activities.Importing
	Housekeeping *activities.Housekeeping
	// MatchGate says how many steps of a match run at once.
	MatchGate *throttle.Gate
	Reporter  *health.Reporter
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Run serves until ctx is done, and then drains.
func Run(ctx context.Context, temporal client.Client, options Options) error {
	fatal := make(chan error, 1)
	tuner, err := worker.NewFixedSizeTuner(worker.FixedSizeTunerOptions{NumWorkflowSlots: workflowSlots})
	if err != nil {
		return err
	}
	observer := newObserver(options.Log, options.Reporter, options.Metrics)
	poll := func(queue string, gate *throttle.Gate, pollers int) worker.Worker {
		observer.watch(queue, gate)
		return worker.New(temporal, queue, worker.Options{
			Tuner:                            gated{tuner, gate},
			MaxConcurrentActivityTaskPollers: pollers,
			MaxConcurrentWorkflowTaskPollers: controlPollers,
			Interceptors:                     []interceptor.WorkerInterceptor{observer},
			DisableWorkflowWorker:            queue != workflows.ControlQueue,
			WorkerStopTimeout:                drainTimeout,
			// Heartbeats also bring cancellation and carry progress, so they must not be held back for long.
			MaxHeartbeatThrottleInterval: 2 * time.Second,
			OnFatalError: func(err error) {
				select {
				case fatal <- err:
				default:
				}
			},
		})
	}
	control := poll(workflows.ControlQueue, throttle.NewGate(controlSlots), controlPollers)
	control.RegisterWorkflow(workflows.Match)
	control.RegisterWorkflow(workflows.MatchChunk)
	control.RegisterWorkflow(workflows.Index)
	control.RegisterWorkflow(workflows.DailyMatch)
	control.RegisterWorkflow(workflows.Slot)
	control.RegisterWorkflow(workflows.Dispatch)
	control.RegisterWorkflow(workflows.Forget)
	control.RegisterWorkflow(workflows.Prune)
	control.RegisterActivity(options.ControlMatching)
	control.RegisterActivity(options.ControlMailing)

	match := poll(workflows.MatchQueue, options.MatchGate, otherPollers)
	match.RegisterActivity(options.Matching)

	mail := poll(workflows.MailQueue, throttle.NewGate(mailSlots), otherPollers)
	mail.RegisterActivity(options.Mailing)
	mail.RegisterActivity(options.Importing)

	housekeeping := poll(workflows.HousekeepingQueue, throttle.NewGate(housekeepingSlots), otherPollers)
	housekeeping.RegisterActivity(options.Housekeeping)

	workflows.RegisterFormat1(control, match, options.Housekeeping)
	return serve(ctx, fatal, control, match, mail, housekeeping)
}

func serve(ctx context.Context, fatal <-chan error, workers ...worker.Worker) error {
	var started []worker.Worker
	defer func() { drain(started) }()
	for _, w := range workers {
		if err := w.Start(); err != nil {
			return fmt.Errorf("starting to poll Temporal: %w", err)
		}
		started = append(started, w)
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-fatal:
		return fmt.Errorf("polling Temporal: %w", err)
	}
}

func drain(workers []worker.Worker) {
	stopped := make(chan struct{}, len(workers))
	for _, w := range workers {
		go func() {
			w.Stop()
			stopped <- struct{}{}
		}()
	}
	limit := time.After(stopLimit)
	for range workers {
		select {
		case <-stopped:
		case <-limit:
			return
		}
	}
}
