package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

// ProgressQuery asks a workflow how far it is.
const ProgressQuery = "progress"

// MatchProgress is how far a match is.
type MatchProgress struct {
	Run scout.RunID
	activities.Listing
	ChunksDone, RangesDone int
	Pairs, Shortlists      int64
	Published              bool
}

// show puts the progress on the workflow's page in Temporal's UI.
func (m *matchRun) show(ctx workflow.Context) {
	p := &m.Progress
	var now string
	switch {
	case p.Run == 0:
		workflow.SetCurrentDetails(ctx, "**Freezing the input**")
		return
	case p.Ranges == 0:
		workflow.SetCurrentDetails(ctx, fmt.Sprintf("**Run %d: syncing Solr and listing the jobs**", p.Run))
		return
	case p.Published:
		now = "published"
	case p.ChunksDone < p.Chunks:
		now = "matching"
	default:
		now = "ranking"
	}
	// The UI cuts off a third paragraph.
	steps := fmt.Sprintf("**Run %d: %s.** %d of %d chunks and %d of %d ranges are done.",
		p.Run, now, p.ChunksDone, p.Chunks, p.RangesDone, p.Ranges)
	sizes := fmt.Sprintf("%d open jobs, %d candidates, %d eligible pairs, %d shortlists",
		p.Jobs, p.Candidates, p.Pairs, p.Shortlists)
	workflow.SetCurrentDetails(ctx, steps+"\n\n"+sizes)
}
