package workflows

import (
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

// awaitMatch waits for any match in progress, and returns a published run that meets a need. It starts a match
// if there is none. It fails if a match of the date fails meanwhile.
func awaitMatch(ctx workflow.Context, need scout.MatchNeed) (scout.RunID, error) {
	date := need.Date
	need.Since = workflow.Now(ctx)
	if found, err := runFromOldActivity(ctx); err != nil || found.Run != 0 {
		return found.Run, err
	}
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("Waiting for a run of %s; see `%s` for progress", date, MatchID))
	for {
		if err := ask(ctx, MatchID, waitingSignal); err != nil {
			return 0, err
		}
		var found activities.FoundRun
		step := controlStep(ctx, "Look for a run of "+date.String())
		err := workflow.ExecuteActivity(step, matching.FindRun, need).Get(ctx, &found)
		if err != nil || found.Run != 0 {
			return found.Run, err
		}
		err = runMatch(ctx, MatchInput{Date: date, Settings: found.Settings, Window: found.Window})
		switch {
		case err == nil:
			// The next look finds this run, unless a trial has been started or stopped since it began.
			need.Fresh = false
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case Cause(err) == scout.RunAnalysisChanged:
			// An upgrade ended the match, and nothing is wrong with the input.
			continue
		case !temporal.IsWorkflowExecutionAlreadyStartedError(err):
			// Cause would unwrap a plain error down to scout.ErrMatchFailed, and lose the detail.
			return 0, temporal.NewApplicationError(MatchFailure(err).Error(), "")
		}
	}
}

// runMatch runs a match as a child. Others may be waiting for it too, so it goes on if this workflow ends.
func runMatch(ctx workflow.Context, in MatchInput) error {
	options := childOptions(MatchID, "Match of "+in.Date.String())
	options.ParentClosePolicy = enums.PARENT_CLOSE_POLICY_ABANDON
	detached, _ := workflow.NewDisconnectedContext(ctx)
	match := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(detached, options), Match, in)
	if err := workflow.Await(ctx, match.IsReady); err != nil {
		return err
	}
	return match.Get(ctx, nil)
}

// MatchFailure turns the error with which a match ended into a scout.ErrMatchFailed.
func MatchFailure(ending error) error {
	if temporal.IsCanceledError(ending) {
		return fmt.Errorf("%w: it was cancelled", scout.ErrMatchFailed)
	}
	return fmt.Errorf("%w: %s", scout.ErrMatchFailed, Cause(ending))
}
