package workflows

import (
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

// awaiting only names activities.
var awaiting *activities.Awaiting

// awaitMatch waits for any match in progress, and returns the date's published run. It starts a match
// if the date has none, or if fresh is set. It fails if the match that it waits for does.
func awaitMatch(ctx workflow.Context, date scout.Date, fresh bool) (scout.RunID, error) {
	var published activities.RunRef
	err := workflow.ExecuteActivity(waitingStep(ctx, "Wait for the match of "+date.String()), awaiting.AwaitMatch,
		scout.MatchNeed{Date: date, Since: workflow.Now(ctx), Fresh: fresh}).Get(ctx, &published)
	return published.Run, err
}
