package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
)

// PruneID is the workflow id of a prune that is started by hand.
const PruneID = "prune"

// housekeeping only names activities.
var housekeeping *activities.Housekeeping

// Forget erases all who have been forgotten. MySQL tells it whom.
func Forget(ctx workflow.Context) (people activities.StepResult, err error) {
	return betweenMatches(ctx, "Erase the forgotten from MySQL, Solr and the runs", housekeeping.Erase)
}

// Index brings Solr up to date.
func Index(ctx workflow.Context) (documents activities.StepResult, err error) {
	return betweenMatches(ctx, "Sync changed candidates to Solr", housekeeping.SyncIndex)
}

// betweenMatches runs an activity in this workflow's turn. When the workflow is asked to give way, it cancels the
// activity and runs it again in its next turn. The activity keeps what it has done.
func betweenMatches(ctx workflow.Context, summary string, activity any) (result activities.StepResult, err error) {
	giveWay := workflow.GetSignalChannel(ctx, giveWaySignal)
	for {
		turn, endTurn := workflow.WithCancel(ctx)
		workflow.Go(turn, func(turn workflow.Context) {
			_ = workflow.Await(turn, func() bool { return giveWay.Len() > 0 })
			endTurn()
		})
		if err = takeTurn(turn); err == nil {
			workflow.SetCurrentDetails(ctx, summary)
			err = workflow.ExecuteActivity(housekeepingStep(turn, summary), activity).Get(ctx, &result)
		}
		endTurn()
		interrupters := askers(ctx, giveWaySignal)
		answer(ctx, interrupters)
		if err == nil || len(interrupters) == 0 || ctx.Err() != nil {
			answer(ctx, askers(ctx, waitingSignal))
			return result, err
		}
	}
}

// Prune deletes what is no longer needed, and finishes any erasure whose command was interrupted.
// Deleting is safe beside any other work, so it takes no turn.
func Prune(ctx workflow.Context) (result activities.PruneResult, err error) {
	step := housekeepingStep(ctx, "Delete old runs, mail and versions")
	err = workflow.ExecuteActivity(step, housekeeping.PruneStore).Get(ctx, &result)
	if err != nil || result.Unerased == 0 {
		return result, err
	}
	if predatesTurns(ctx) {
		return result, forgetUnderMatchID(ctx)
	}
	ctx = workflow.WithChildOptions(ctx, childOptions(ForgetID, "Erase the forgotten"))
	for {
		err := workflow.ExecuteChildWorkflow(ctx, Forget).Get(ctx, nil)
		if !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			return result, err
		}
		if err := ask(ctx, ForgetID, waitingSignal); err != nil {
			return result, err
		}
	}
}
