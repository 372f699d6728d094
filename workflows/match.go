package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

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
	// Waiting holds the workflows that asked an earlier history to tell them when the match has finished.
	Waiting []workflow.Execution `json:",omitempty"`
}

// Match finds and scores every eligible pair, and publishes each candidate's shortlist.
func Match(ctx workflow.Context, in MatchInput) (activities.RunRef, error) {
	m := &matchRun{MatchInput: in, budget: stepsPerHistory}
	err := m.run(ctx)
	if workflow.IsContinueAsNewError(err) {
		return activities.RunRef{}, err
	}
	if err != nil {
		m.abandon(ctx, err)
	}
	answer(ctx, askers(ctx, waitingSignal, m.Waiting...))
	return activities.RunRef{Run: m.Progress.Run}, err
}

func (m *matchRun) run(ctx workflow.Context) error {
	p := &m.Progress
	progress := func() (MatchProgress, error) { return *p, nil }
	if err := workflow.SetQueryHandler(ctx, ProgressQuery, progress); err != nil {
		return err
	}
	if p.Run == 0 {
		if err := takeTurn(ctx); err != nil {
			return err
		}
		if err := m.freeze(ctx); err != nil {
			return err
		}
		if err := m.indexAndList(ctx); err != nil {
			return err
		}
	}
	if err := m.inWindow(ctx, &p.ChunksDone, p.Chunks, &p.Pairs, m.startChunk); err != nil {
		return err
	}
	if err := m.inWindow(ctx, &p.RangesDone, p.Ranges, &p.Shortlists, m.startRange); err != nil {
		return err
	}
	return m.publish(ctx)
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
	in := activities.FreezeInput{WorkflowRunID: workflow.GetInfo(ctx).FirstRunID, Date: m.Date, Settings: m.Settings}
	step := controlStep(ctx, "Freeze the input of "+m.Date.String())
	err := workflow.ExecuteActivity(step, matching.Freeze, in).Get(ctx, &frozen)
	m.Progress.Run = frozen.Run
	return err
}

func (m *matchRun) indexAndList(ctx workflow.Context) error {
	m.show(ctx)
	run := activities.RunRef{Run: m.Progress.Run}
	// A cancelled match keeps its turn until it has stopped writing to Solr, since an erasure may be next.
	step := workflow.WithWaitForCancellation(matchStep(ctx, "Sync changed candidates to Solr"), !predatesTurns(ctx))
	indexing := workflow.ExecuteActivity(step, matching.IndexRun, run)
	listing, listed := workflow.NewFuture(ctx)
	workflow.Go(ctx, func(ctx workflow.Context) { listed.SetError(m.compileAndList(ctx)) })
	if err := indexing.Get(ctx, nil); err != nil {
		// An activity that is cancelled may end with any error.
		return cmp.Or(ctx.Err(), err)
	}
	return listing.Get(ctx, nil)
}

func (m *matchRun) compileAndList(ctx workflow.Context) error {
	var parts []workflow.Future
	for n := 0; n < m.Window && !predatesTurns(ctx); n++ {
		step := matchStep(ctx, fmt.Sprintf("Compile changed records, part %d of %d", n+1, m.Window))
		part := activities.CompileInput{Run: m.Progress.Run, Part: n, Parts: m.Window}
		parts = append(parts, workflow.ExecuteActivity(step, matching.Compile, part))
	}
	for _, part := range parts {
		if err := part.Get(ctx, nil); err != nil {
			return err
		}
	}
	step := matchStep(ctx, "Build the pool of candidates and list the jobs into chunks")
	run := activities.RunRef{Run: m.Progress.Run}
	return workflow.ExecuteActivity(step, matching.Prepare, run).Get(ctx, &m.Progress.Listing)
}

func (m *matchRun) startChunk(ctx workflow.Context, n int) workflow.Future {
	return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:    fmt.Sprintf("match/%s/run-%d/chunk-%03d", m.Date, m.Progress.Run, n+1),
		StaticSummary: fmt.Sprintf("Chunk %d of %d", n+1, m.Progress.Chunks),
	}), MatchChunk, activities.StepRef{Run: m.Progress.Run, N: n})
}

func (m *matchRun) startRange(ctx workflow.Context, n int) workflow.Future {
	step := matchStep(ctx, fmt.Sprintf("Rank candidates, range %d of %d", n+1, m.Progress.Ranges))
	return workflow.ExecuteActivity(step, matching.Rank, activities.StepRef{Run: m.Progress.Run, N: n})
}

// startStep starts chunk or range number n.
type startStep func(ctx workflow.Context, n int) workflow.Future

// inWindow runs steps *done to total, a window at a time, and adds up their items. When this history
// is full it lets the running ones end, since children do not carry over, and continues as new.
func (m *matchRun) inWindow(ctx workflow.Context, done *int, total int, items *int64, start startStep) (err error) {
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
			m.Waiting = askers(ctx, waitingSignal, m.Waiting...)
			return workflow.NewContinueAsNewError(ctx, Match, m.MatchInput)
		}
		m.show(ctx)
	}
	return err
}

func (m *matchRun) publish(ctx workflow.Context) error {
	run := activities.RunRef{Run: m.Progress.Run}
	err := workflow.ExecuteActivity(controlStep(ctx, "Publish the shortlists"), matching.Publish, run).Get(ctx, nil)
	m.Progress.Published = err == nil
	m.show(ctx)
	return err
}

// abandon records the error that ends the match. MySQL then refuses the chunks that are still running.
func (m *matchRun) abandon(ctx workflow.Context, cause error) {
	ending := activities.AbandonInput{WorkflowRunID: workflow.GetInfo(ctx).FirstRunID, State: scout.RunCancelled}
	if !temporal.IsCanceledError(cause) {
		ending.State, ending.Failure = scout.RunFailed, Cause(cause)
	}
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	step := controlStep(ctx, "Record the run as "+string(ending.State))
	if err := workflow.ExecuteActivity(step, matching.Abandon, ending).Get(ctx, nil); err != nil {
		workflow.GetLogger(ctx).Error("could not record the end of the run", "error", err)
	}
}

// MatchChunk matches one chunk of jobs against one shard of the candidates.
func MatchChunk(ctx workflow.Context, chunk activities.StepRef) (pairs activities.StepResult, err error) {
	step := matchStep(ctx, "Ask Solr for new keywords")
	if err := workflow.ExecuteActivity(step, matching.Search, chunk).Get(ctx, nil); err != nil {
		return pairs, err
	}
	step = matchStep(ctx, "Score eligible pairs and store the best")
	err = workflow.ExecuteActivity(step, matching.Score, chunk).Get(ctx, &pairs)
	return pairs, err
}
