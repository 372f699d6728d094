// Package workflows holds the order of the work, its fan-out and its timers. The work itself is in activities.
package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Each kind of work has its own queue and its own limits, so that none can hold up another.
const (
	// ControlQueue carries every workflow task, and activities that are brief or only wait.
	ControlQueue = "scoutmail-control"
	MatchQueue   = "scoutmail-match"
	MailQueue    = "scoutmail-mail"
)

const (
	// heartbeatTimeout is how long a dead worker's activity goes unnoticed. MySQL drops that worker's locks sooner.
	heartbeatTimeout = 15 * time.Second
	// outageLimit is how long a step is retried before its workflow fails.
	outageLimit = 12 * time.Hour
)

// outlastOutage retries for as long as a service is down, and soon after it is back. Errors that a
// retry cannot cure are marked as such by the activity.
var outlastOutage = &temporal.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 1.5, MaximumInterval: 5 * time.Second}

func stepOn(ctx workflow.Context, queue, summary string, attemptLimit time.Duration) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: queue, Summary: summary, RetryPolicy: outlastOutage,
		HeartbeatTimeout: heartbeatTimeout, StartToCloseTimeout: attemptLimit, ScheduleToCloseTimeout: outageLimit,
	})
}

// controlStep is for a few statements in MySQL.
func controlStep(ctx workflow.Context, summary string) workflow.Context {
	return stepOn(ctx, ControlQueue, summary, 10*time.Minute)
}

// waitingStep is for an activity that only waits for something else.
func waitingStep(ctx workflow.Context, summary string) workflow.Context {
	return stepOn(ctx, ControlQueue, summary, outageLimit)
}

// matchStep is for the heavy work of a match. A first indexing of millions takes hours.
func matchStep(ctx workflow.Context, summary string) workflow.Context {
	return stepOn(ctx, MatchQueue, summary, outageLimit)
}

// mailStep is for work on a whole slot's ledger.
func mailStep(ctx workflow.Context, summary string) workflow.Context {
	return stepOn(ctx, MailQueue, summary, time.Hour)
}

// senderStep is tried once, because a sender's claims bear its name: the dispatch starts another instead.
func senderStep(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: MailQueue, Summary: summary, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
		HeartbeatTimeout: heartbeatTimeout, StartToCloseTimeout: outageLimit, WaitForCancellation: true,
	})
}

// pullStep gives up soon, since a platform's database that is down must not use up a slot's time.
func pullStep(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: MailQueue, Summary: summary, RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 3, MaximumAttempts: 3},
		HeartbeatTimeout: heartbeatTimeout, StartToCloseTimeout: time.Hour, ScheduleToCloseTimeout: time.Hour,
	})
}
