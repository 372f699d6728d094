package starter

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.temporal.io/sdk/converter"

	"scoutmail/activities"
	"scoutmail/internal/scout"
	"scoutmail/workflows"
)

// inspectEvery is how often Temporal is asked what the activities are doing.
const inspectEvery = 2 * time.Second

// reporter returns what to call now and then to tell watch of a workflow's progress, or of the progress of the one
// that it waits for. A match's counts come from MySQL, so they show with no worker running too.
func (s *Starter) reporter(ctx context.Context, awaited *execution, watch Watcher) func() {
	if watch == nil {
		return func() {}
	}
	var (
		indexing  activities.Progress
		trouble   string
		inspected = time.Now()
		e         = s.workingFor(ctx, awaited)
	)
	return func() {
		ctx, cancel := context.WithTimeout(ctx, inspectEvery)
		defer cancel()
		if time.Since(inspected) >= inspectEvery {
			e = s.workingFor(ctx, awaited)
			indexing, trouble = s.inspect(ctx, e.id)
			inspected = time.Now()
		}
		progress := Progress{Stage: "indexing", Done: indexing.Done, Total: indexing.Total}
		switch {
		case indexing.Total > 0:
		case e.kind == forgetKind:
			progress.Stage = "erasing"
		case e.kind == pruneKind:
			progress.Stage = "pruning"
		case e.kind == matchKind:
			var err error
			if progress, err = s.runProgress(ctx, e); err != nil && trouble == "" {
				return
			}
		}
		progress.Trouble = trouble
		watch(progress)
	}
}

// workingFor returns the execution that e is waiting for, or else e.
func (s *Starter) workingFor(ctx context.Context, e *execution) *execution {
	before := workflows.ByPriority[:max(slices.Index(workflows.ByPriority, e.id), 0)]
	// If Temporal does not answer, inspect says so.
	first, _ := s.firstRunning(ctx, before...)
	return cmp.Or(first, e)
}

func (s *Starter) runProgress(ctx context.Context, e *execution) (Progress, error) {
	run, err := s.Store.Runs.RunOfWorkflow(ctx, e.firstRunID)
	if err != nil {
		return Progress{Stage: "waiting"}, err
	}
	steps, err := s.Store.Runs.Steps(ctx, run.ID)
	if err != nil {
		return Progress{Stage: "waiting"}, err
	}
	return ProgressOf(run, steps), nil
}

// ProgressOf says how far a run is, from its finished steps.
func ProgressOf(run *scout.Run, steps []scout.Step) Progress {
	done := map[scout.Stage]int{}
	for _, step := range steps {
		done[step.Stage]++
	}
	switch {
	case done[scout.StageIndex] == 0 || run.Ranges == 0:
		return Progress{Stage: "preparing"}
	case done[scout.StageScore] < run.Chunks:
		return Progress{Stage: "matching", Done: done[scout.StageScore], Total: run.Chunks}
	}
	return Progress{Stage: "ranking", Done: done[scout.StageRank], Total: run.Ranges}
}

// inspect returns how far indexing is, if it is under way, and why a workflow is stuck, if it is.
func (s *Starter) inspect(ctx context.Context, id string) (indexing activities.Progress, trouble string) {
	described, err := s.Temporal.DescribeWorkflow(ctx, id, "")
	if err != nil {
		return indexing, "Temporal does not answer; still waiting"
	}
	pending := described.RawResponse.GetPendingActivities()
	if children := described.RawResponse.GetPendingChildren(); len(children) > 0 {
		if child, err := s.Temporal.DescribeWorkflow(ctx, children[0].GetWorkflowId(), ""); err == nil {
			pending = append(pending, child.RawResponse.GetPendingActivities()...)
		}
	}
	for _, a := range pending {
		if name := a.GetActivityType().GetName(); name == "IndexRun" || name == "SyncIndex" {
			_ = converter.GetDefaultDataConverter().FromPayloads(a.GetHeartbeatDetails(), &indexing)
		}
		if a.GetLastFailure() != nil {
			trouble = "retrying " + a.GetActivityType().GetName() + " after: " + a.GetLastFailure().GetMessage()
		}
	}
	if workers, err := s.Workers(ctx); err == nil && workers == 0 {
		trouble = "no worker is running; start one with `scoutmail worker` or `scoutmail up`"
	}
	return indexing, trouble
}
