package workflows

// This file is only for workflows that the release of format 1 started, and that are running at the upgrade. That
// release ran Match, Index and Forget under MatchID, and waited for a match in an activity. Delete the file, with
// its callers' branches, when an upgrade from that release is no longer supported.

import (
	"context"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
)

const awaitMatchActivity = "AwaitMatch"

// predatesTurns reports whether the workflow first came to this point under the old release.
func predatesTurns(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "take-turns", workflow.DefaultVersion, 1) == workflow.DefaultVersion
}

// predatesRematch reports whether a slot first looked for its run under a release that never matched anew.
func predatesRematch(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "rematch", workflow.DefaultVersion, 1) == workflow.DefaultVersion
}

// RegisterFormat1 serves the activities that the old release left in the queues.
func RegisterFormat1(control, match worker.ActivityRegistry, housekeeping *activities.Housekeeping) {
	match.RegisterActivity(housekeeping)
	// The activity now returns at once with no run, and its workflow does the waiting.
	control.RegisterActivityWithOptions(func(context.Context) (activities.RunRef, error) {
		return activities.RunRef{}, nil
	}, activity.RegisterOptions{Name: awaitMatchActivity})
}

// runFromOldActivity returns what an old workflow's AwaitMatch activity gave. The run is 0 if it gave none.
func runFromOldActivity(ctx workflow.Context) (found activities.RunRef, err error) {
	if predatesTurns(ctx) {
		err = workflow.ExecuteActivity(controlStep(ctx, "Wait for the match"), awaitMatchActivity).Get(ctx, &found)
	}
	return found, err
}

// forgetUnderMatchID is how an old Prune finishes an erasure. Under MatchID, Forget takes the match's turn.
func forgetUnderMatchID(ctx workflow.Context) error {
	ctx = workflow.WithChildOptions(ctx, childOptions(MatchID, "Erase the forgotten"))
	for {
		err := workflow.ExecuteChildWorkflow(ctx, Forget).Get(ctx, nil)
		if !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			return err
		}
		if err := workflow.Sleep(ctx, longestRepeat); err != nil {
			return err
		}
	}
}
