package workflows

import (
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
)

// importing only names activities.
var importing *activities.Importing

// pullSources imports the configured sources, and reports whether all of them could be read.
func pullSources(ctx workflow.Context) bool {
	step := pullStep(ctx, "Pull the configured sources")
	return workflow.ExecuteActivity(step, importing.PullSources).Get(ctx, nil) == nil
}
