// Package workflows holds the order of the work, its fan-out and its timers. The work itself is in activities.
package workflows

import (
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Each kind of work has its own queue and its own limits, so that none can hold up another.
const (
	// ControlQueue carries every workflow task, and activities that are brief.
	ControlQueue = "scoutmail-control"
	MatchQueue   = "scoutmail-match"
	MailQueue    = "scoutmail-mail"
	// HousekeepingQueue carries erasure, pruning, and indexing outside a match.
	HousekeepingQueue = "scoutmail-housekeeping"
)

const (
	// heartbeatTimeout is how long a dead worker's activity goes unnoticed. MySQL drops that worker's locks sooner.
	heartbeatTimeout = 15 * time.Second
	// outageLimit is how long a step is retried before its workflow fails.
	outageLimit = 12 * time.Hour
)

// untilOutageEnds retries for as long as a service is down, and soon after it is back. Errors that a
// retry cannot cure are marked as such by the activity.
var untilOutageEnds = &temporal.RetryPolicy{
	InitialInterval: time.Second, BackoffCoefficient: 1.5, MaximumInterval: 5 * time.Second,
}

func stepOn(ctx workflow.Context, queue, summary string, attemptLimit time.Duration) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: queue, Summary: summary, RetryPolicy: untilOutageEnds,
		HeartbeatTimeout: heartbeatTimeout, StartToCloseTimeout: attemptLimit, ScheduleToCloseTimeout: outageLimit,
	})
}

// controlStep is for a few statements in MySQL.
func controlStep(ctx workflow.Context, summary string) workflow.Context {
	return stepOn(ctx, ControlQueue, summary, 10*time.Minute)
}

// matchStep is for the heavy work of a match. A first indexing of millions takes hours.
func matchStep(ctx workflow.Context, summary string) workflow.Context {
	return stepOn(ctx, MatchQueue, summary, outageLimit)
}

// housekeepingStep ends, when it is cancelled, only once the activity has stopped or its worker is taken for dead.
func housekeepingStep(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithWaitForCancellation(stepOn(ctx, HousekeepingQueue, summary, outageLimit), true)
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
	threeTries := &temporal.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 3, MaximumAttempts: 3}
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: MailQueue, Summary: summary, RetryPolicy: threeTries,
		HeartbeatTimeout: heartbeatTimeout, StartToCloseTimeout: time.Hour, ScheduleToCloseTimeout: time.Hour,
	})
}

// childOptions are for a child that fails to start while another workflow is running under its id.
func childOptions(id, summary string) workflow.ChildWorkflowOptions {
	return workflow.ChildWorkflowOptions{
		WorkflowID: id, StaticSummary: summary, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
	}
}
