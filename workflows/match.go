package workflows

import (
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

// MatchID is the workflow id of both Match and Index, which is what makes them run one at a time.
const MatchID = "match"

// stepsPerHistory is how many chunks and ranges one history holds before the match continues as new.
const stepsPerHistory = 200

// matching only names activities.
var matching *activities.Matching

// MatchInput asks for a run.
type MatchInput struct {
	Date     scout.Date
	Settings scout.MatchSettings
	// Window is how many chunks or ranges may be under way at once.
	Window int
	// Progress is where the history before this one stopped.
	Progress MatchProgress `json:",omitzero"`
}

// Match finds and scores every eligible pair, and publishes each candidate's shortlist.
func Match(ctx workflow.Context, in MatchInput) (result activities.RunRef, err error) {
	m := &matchRun{MatchInput: in, budget: stepsPerHistory}
	p := &m.Progress
	defer func() { m.abandonOn(ctx, err) }()
	if err := workflow.SetQueryHandler(ctx, ProgressQuery, func() (MatchProgress, error) { return *p, nil }); err != nil {
		return result, err
	}

	if p.Run == 0 {
		if err := m.freeze(ctx); err != nil {
			return result, err
		}
		if err := m.indexAndList(ctx); err != nil {
			return result, err
		}
	}
	if err := m.inWindow(ctx, &p.ChunksDone, p.Chunks, &p.Pairs, m.startChunk); err != nil {
		return result, err
	}
	if err := m.inWindow(ctx, &p.RangesDone, p.Ranges, &p.Shortlists, m.startRange); err != nil {
		return result, err
	}
	result.Run = p.Run
	if err := workflow.ExecuteActivity(controlStep(ctx, "Publish the shortlists"), matching.Publish, result).Get(ctx, nil); err != nil {
		return result, err
	}
	p.Published = true
	m.show(ctx)
	return result, nil
}

// matchRun is the state of one execution of Match.
type matchRun struct {
	MatchInput
	// budget is how many more steps this history may start.
	budget int
}

func (m *matchRun) freeze(ctx workflow.Context) error {
	m.show(ctx)
	var frozen activities.RunRef
	err := workflow.ExecuteActivity(controlStep(ctx, "Freeze the input of "+m.Date.String()), matching.Freeze,
		activities.FreezeInput{WorkflowRunID: workflow.GetInfo(ctx).FirstRunID, Date: m.Date, Settings: m.Settings}).Get(ctx, &frozen)
	m.Progress.Run = frozen.Run
	return err
}

func (m *matchRun) indexAndList(ctx workflow.Context) error {
	m.show(ctx)
	run := activities.RunRef{Run: m.Progress.Run}
	indexing := workflow.ExecuteActivity(matchStep(ctx, "Sync changed candidates to Solr"), matching.IndexRun, run)
	listing := workflow.ExecuteActivity(matchStep(ctx, "Compile the candidates and list the jobs into chunks"), matching.Prepare, run)
	if err := indexing.Get(ctx, nil); err != nil {
		return err
	}
	return listing.Get(ctx, &m.Progress.Listing)
}

func (m *matchRun) startChunk(ctx workflow.Context, n int) workflow.Future {
	return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:    fmt.Sprintf("match/%s/run-%d/chunk-%03d", m.Date, m.Progress.Run, n+1),
		StaticSummary: fmt.Sprintf("Chunk %d of %d", n+1, m.Progress.Chunks),
	}), MatchChunk, activities.StepRef{Run: m.Progress.Run, N: n})
}

func (m *matchRun) startRange(ctx workflow.Context, n int) workflow.Future {
	summary := fmt.Sprintf("Rank candidates, range %d of %d", n+1, m.Progress.Ranges)
	return workflow.ExecuteActivity(matchStep(ctx, summary), matching.Rank, activities.StepRef{Run: m.Progress.Run, N: n})
}

// inWindow runs steps *done to total, a window at a time, and adds up their items. When this history
// is full it lets the running ones end, since children do not carry over, and continues as new.
func (m *matchRun) inWindow(ctx workflow.Context, done *int, total int, items *int64, start func(workflow.Context, int) workflow.Future) (err error) {
	running := workflow.NewSelector(ctx)
	for next := *done; *done < total && err == nil; running.Select(ctx) {
		for ; next < total && next-*done < m.Window && m.budget > 0; next, m.budget = next+1, m.budget-1 {
			running.AddFuture(start(ctx, next), func(step workflow.Future) {
				var result activities.StepResult
				if err = step.Get(ctx, &result); err == nil {
					*done, *items = *done+1, *items+result.Items
				}
			})
		}
		if next == *done {
			return workflow.NewContinueAsNewError(ctx, Match, m.MatchInput)
		}
		m.show(ctx)
	}
	return err
}

// abandonOn records an error that ends the match. Chunks still running are then refused by MySQL.
func (m *matchRun) abandonOn(ctx workflow.Context, err error) {
	if err == nil || workflow.IsContinueAsNewError(err) {
		return
	}
	ending := activities.AbandonInput{WorkflowRunID: workflow.GetInfo(ctx).FirstRunID, State: scout.RunFailed, Failure: Cause(err)}
	if temporal.IsCanceledError(err) {
		ending.State, ending.Failure = scout.RunCancelled, ""
	}
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	if err := workflow.ExecuteActivity(controlStep(ctx, "Record the run as "+string(ending.State)), matching.Abandon, ending).Get(ctx, nil); err != nil {
		workflow.GetLogger(ctx).Error("could not record the end of the run", "error", err)
	}
}

// MatchChunk matches one chunk of jobs against every candidate.
func MatchChunk(ctx workflow.Context, chunk activities.StepRef) (pairs activities.StepResult, err error) {
	if err := workflow.ExecuteActivity(matchStep(ctx, "Ask Solr for new keywords"), matching.Search, chunk).Get(ctx, nil); err != nil {
		return pairs, err
	}
	err = workflow.ExecuteActivity(matchStep(ctx, "Score eligible pairs and store the best"), matching.Score, chunk).Get(ctx, &pairs)
	return pairs, err
}

// Index brings Solr up to date between matches.
func Index(ctx workflow.Context) (documents activities.StepResult, err error) {
	err = workflow.ExecuteActivity(matchStep(ctx, "Sync changed candidates to Solr"), matching.SyncIndex).Get(ctx, &documents)
	return documents, err
}
