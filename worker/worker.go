// Package worker registers the workflows and activities, polls for their tasks, and drains.
package worker

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"scoutmail/activities"
	"scoutmail/workflows"
)

const (
	// drainTimeout is how long running activities get to finish after a stop. What is cut short is retried.
	drainTimeout = 8 * time.Second
	// controlSlots is generous, because control activities are brief or idle.
	controlSlots = 64
	// mailSlots bounds the slots that plan or wait their turn. The sender bounds the connections.
	mailSlots = 8
)

// Options are the activities that a worker serves, and its limits.
type Options struct {
	Matching *activities.Matching
	Awaiting *activities.Awaiting
	Mailing  *activities.Mailing
	// MatchSlots is how many steps of a match run at once.
	MatchSlots int
}

// Run serves until ctx is done, and then drains.
func Run(ctx context.Context, temporal client.Client, options Options) error {
	fatal := make(chan error, 1)
	poll := func(queue string, slots int) worker.Worker {
		return worker.New(temporal, queue, worker.Options{
			MaxConcurrentActivityExecutionSize: slots,
			DisableWorkflowWorker:              queue != workflows.ControlQueue,
			WorkerStopTimeout:                  drainTimeout,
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
	control := poll(workflows.ControlQueue, controlSlots)
	control.RegisterWorkflow(workflows.Match)
	control.RegisterWorkflow(workflows.MatchChunk)
	control.RegisterWorkflow(workflows.Index)
	control.RegisterWorkflow(workflows.DailyMatch)
	control.RegisterWorkflow(workflows.Slot)
	control.RegisterWorkflow(workflows.Dispatch)
	control.RegisterActivity(options.Matching)
	control.RegisterActivity(options.Awaiting)
	control.RegisterActivity(options.Mailing)

	match := poll(workflows.MatchQueue, options.MatchSlots)
	match.RegisterActivity(options.Matching)

	mail := poll(workflows.MailQueue, mailSlots)
	mail.RegisterActivity(options.Mailing)

	return serve(ctx, fatal, control, match, mail)
}

func serve(ctx context.Context, fatal <-chan error, workers ...worker.Worker) error {
	var started []worker.Worker
	defer func() {
		var draining sync.WaitGroup
		for _, w := range started {
			draining.Go(w.Stop)
		}
		draining.Wait()
	}()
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
