package starter

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"scoutmail/activities"
	"scoutmail/workflows"
)

// Erase removes the data of all who have been forgotten, after any running match.
func (s *Starter) Erase(ctx context.Context, watch Watcher) error {
	options := joining(workflows.ForgetID, "Erase the forgotten")
	// An erasure that this joins may have read its list of people already, so only MySQL says when to stop.
	for {
		if unerased, err := s.Store.Retention.Unerased(ctx); err != nil || len(unerased) == 0 {
			return err
		}
		if _, err := runAndWatch[activities.StepResult](ctx, s, options, forgetKind, watch); err != nil {
			return err
		}
	}
}

// Index brings Solr up to date after any running match, and returns how many documents that took.
func (s *Starter) Index(ctx context.Context, watch Watcher) (int64, error) {
	options := exclusive(workflows.IndexID, "Bring Solr up to date")
	return retryOutages(ctx, watch, func() (int64, error) {
		for {
			documents, err := runAndWatch[activities.StepResult](ctx, s, options, indexKind, watch)
			if !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
				return documents.Items, err
			}
			// The one that is running may have missed the latest import.
			other, err := s.firstRunning(ctx, workflows.IndexID)
			if other != nil {
				err = s.awaitEnd(ctx, other, watch)
			}
			if err != nil {
				return 0, err
			}
		}
	})
}

// Prune starts or joins a prune, and waits.
func (s *Starter) Prune(ctx context.Context, watch Watcher) (activities.PruneResult, error) {
	return runAndWatch[activities.PruneResult](ctx, s, joining(workflows.PruneID, "Prune"), pruneKind, watch)
}

// runAndWatch starts a workflow that takes no input, and waits for its result.
func runAndWatch[R any](
	ctx context.Context, s *Starter, options client.StartWorkflowOptions, kind string, watch Watcher,
) (result R, err error) {
	started, err := s.Temporal.ExecuteWorkflow(ctx, options, kind)
	if err != nil {
		return result, fmt.Errorf("starting to %s: %w", options.ID, err)
	}
	e := &execution{id: options.ID, firstRunID: started.GetRunID(), kind: kind}
	result, err = await[R](ctx, s, e, s.reporter(ctx, e, watch))
	return result, plainCause(err)
}

// awaitEnd waits for another command's workflow to end, well or badly.
func (s *Starter) awaitEnd(ctx context.Context, e *execution, watch Watcher) error {
	if _, err := await[struct{}](ctx, s, e, s.reporter(ctx, e, watch)); !endedBadly(err) {
		return err
	}
	return nil
}
