package starter

import (
	"context"
	"fmt"

	"scoutmail/activities"
	"scoutmail/workflows"
)

// Erase removes the data of all who have been forgotten, after any running match.
func (s *Starter) Erase(ctx context.Context, watch Watcher) error {
	for {
		if unerased, err := s.Store.Retention.Unerased(ctx); err != nil || len(unerased) == 0 {
			return err
		}
		if _, err := s.betweenMatches(ctx, "Erase the forgotten", forgetKind, workflows.Forget, watch); err != nil {
			return err
		}
	}
}

// Prune starts or joins a prune, and waits.
func (s *Starter) Prune(ctx context.Context, watch Watcher) (activities.PruneResult, error) {
	started, err := s.Temporal.ExecuteWorkflow(ctx, shared(workflows.PruneID, "Prune"), workflows.Prune)
	if err != nil {
		return activities.PruneResult{}, fmt.Errorf("starting to prune: %w", err)
	}
	e := &execution{id: workflows.PruneID, firstRunID: started.GetRunID(), kind: pruneKind}
	result, err := await[activities.PruneResult](ctx, s, e, s.watchMatch(ctx, e, watch))
	return result, plain(err)
}
