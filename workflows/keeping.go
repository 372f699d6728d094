package workflows

import (
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
)

// PruneID is the workflow id of a prune that is started by hand.
const PruneID = "prune"

// keeping only names activities.
var keeping *activities.Keeping

// pullSources imports the configured sources, and reports whether all of them could be read.
func pullSources(ctx workflow.Context) bool {
	return workflow.ExecuteActivity(pullStep(ctx, "Pull the configured sources"), keeping.PullSources).Get(ctx, nil) == nil
}

// Forget erases all who have been forgotten. It runs under MatchID, and MySQL tells it whom.
func Forget(ctx workflow.Context) (people activities.StepResult, err error) {
	err = workflow.ExecuteActivity(matchStep(ctx, "Erase the forgotten from MySQL, Solr and the runs"), keeping.Erase).Get(ctx, &people)
	return people, err
}

// Prune deletes what is no longer needed, and finishes any erasure whose command was interrupted.
func Prune(ctx workflow.Context) (result activities.PruneResult, err error) {
	err = workflow.ExecuteActivity(matchStep(ctx, "Delete old runs, mail and versions"), keeping.PruneStore).Get(ctx, &result)
	if err != nil || result.Unerased == 0 {
		return result, err
	}
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: MatchID, StaticSummary: "Erase the forgotten", WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
	})
	for {
		if err := workflow.ExecuteChildWorkflow(ctx, Forget).Get(ctx, nil); !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			return result, err
		}
		if err := workflow.Sleep(ctx, joinInterval); err != nil {
			return result, err
		}
	}
}
