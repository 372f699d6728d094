package starter

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
	"scoutmail/workflows"
)

// Match runs a match of the input as it is now, and waits. It joins one in progress that has the same
// date, input and settings, and otherwise follows it.
func (s *Starter) Match(ctx context.Context, date scout.Date, watch Watcher) (*scout.Run, error) {
	return outlast(ctx, watch, func() (*scout.Run, error) { return s.match(ctx, date, watch) })
}

func (s *Starter) match(ctx context.Context, date scout.Date, watch Watcher) (*scout.Run, error) {
	if err := s.Store.Ledger.FoldLedger(ctx); err != nil {
		return nil, err
	}
	revision, err := s.Store.Revision(ctx)
	if err != nil {
		return nil, err
	}
	for {
		e, err := s.startMatch(ctx, date)
		ours := e != nil
		if !ours && err == nil {
			e, err = s.runningMatch(ctx)
		}
		if err != nil {
			return nil, err
		}
		if e == nil {
			continue
		}
		run, err := s.awaitMatch(ctx, e, watch)
		if ours || err != nil && !errors.Is(err, scout.ErrMatchFailed) ||
			run != nil && run.Date == date && run.Revision >= revision && reflect.DeepEqual(run.Settings, s.Settings.MatchSettings()) {
			return run, err
		}
	}
}

// CompleteMatch waits for any match in progress, and then starts one unless the need is met. It keeps
// nothing in memory, so a call that is repeated after a crash comes to the same answer.
func (s *Starter) CompleteMatch(ctx context.Context, need scout.MatchNeed) (*scout.Run, error) {
	for {
		e, err := s.runningMatch(ctx)
		if err != nil {
			return nil, err
		}
		ours := e == nil
		if ours {
			if run, err := s.meet(ctx, need); !errors.Is(err, sqldb.ErrNotFound) {
				return run, err
			}
			if e, err = s.startMatch(ctx, need.Date); err != nil {
				return nil, err
			}
		}
		if e == nil {
			continue
		}
		run, err := s.awaitMatch(ctx, e, nil)
		if s.inOtherMode(ctx, run) {
			continue
		}
		if ours || err != nil && !errors.Is(err, scout.ErrMatchFailed) || run != nil && run.Date == need.Date {
			return run, err
		}
	}
}

// meet returns the run that has settled a need, or store.ErrNotFound.
func (s *Starter) meet(ctx context.Context, need scout.MatchNeed) (*scout.Run, error) {
	latest, err := s.Store.Runs.LatestRun(ctx, need.Date)
	switch {
	case err != nil:
		return nil, err
	case latest.EndedAt.After(need.Since) && latest.State != scout.RunPublished:
		return nil, fmt.Errorf("%w: run %d is %s", scout.ErrMatchFailed, latest.ID, latest.State)
	case latest.EndedAt.After(need.Since):
		return latest, nil
	case need.Fresh:
		return nil, sqldb.ErrNotFound
	}
	return s.Store.Runs.PublishedRun(ctx, need.Date)
}

// startMatch returns nil if a match or an index is already running.
func (s *Starter) startMatch(ctx context.Context, date scout.Date) (*execution, error) {
	started, err := s.Temporal.ExecuteWorkflow(ctx, alone(workflows.MatchID, "Match of "+date.String()), workflows.Match,
		workflows.MatchInput{Date: date, Settings: s.Settings.MatchSettings(), Window: s.Settings.Match.ChunkWindow})
	if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("starting the match: %w", err)
	}
	return &execution{id: workflows.MatchID, firstRunID: started.GetRunID(), kind: matchKind}, nil
}

// awaitMatch waits for a match or an index to end. It returns the run, if there was one, even with
// scout.ErrMatchFailed.
func (s *Starter) awaitMatch(ctx context.Context, e *execution, watch Watcher) (*scout.Run, error) {
	_, ending := await[activities.RunRef](ctx, s, e, s.watchMatch(ctx, e, watch))
	switch {
	case ending != nil && !endedBadly(ending):
		return nil, ending
	case temporal.IsCanceledError(ending):
		ending = fmt.Errorf("%w: it was cancelled", scout.ErrMatchFailed)
	case ending != nil:
		ending = fmt.Errorf("%w: %s", scout.ErrMatchFailed, workflows.Cause(ending))
	}
	run, err := outlast(ctx, watch, func() (*scout.Run, error) { return s.Store.Runs.RunOfWorkflow(ctx, e.firstRunID) })
	if err != nil && !errors.Is(err, sqldb.ErrNotFound) {
		return nil, err
	}
	return run, ending
}

// Index brings Solr up to date after any running match, and returns how many documents that took.
func (s *Starter) Index(ctx context.Context, watch Watcher) (int64, error) {
	return outlast(ctx, watch, func() (int64, error) {
		return s.betweenMatches(ctx, "Bring Solr up to date", indexKind, workflows.Index, watch)
	})
}

// betweenMatches runs a workflow once no match is running, and returns the count that it gives.
func (s *Starter) betweenMatches(ctx context.Context, summary, kind string, work func(workflow.Context) (activities.StepResult, error), watch Watcher) (int64, error) {
	for {
		started, err := s.Temporal.ExecuteWorkflow(ctx, alone(workflows.MatchID, summary), work)
		if err == nil {
			e := &execution{id: workflows.MatchID, firstRunID: started.GetRunID(), kind: kind}
			result, err := await[activities.StepResult](ctx, s, e, s.watchMatch(ctx, e, watch))
			return result.Items, plain(err)
		}
		if !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			return 0, fmt.Errorf("starting the workflow: %w", err)
		}
		e, err := s.runningMatch(ctx)
		if e != nil {
			_, err = s.awaitMatch(ctx, e, watch)
		}
		if err != nil && !errors.Is(err, scout.ErrMatchFailed) {
			return 0, err
		}
	}
}

// CancelMatch cancels the match or index in progress, and reports whether there was one.
func (s *Starter) CancelMatch(ctx context.Context, by audit.Staff) (bool, error) {
	e, err := s.runningMatch(ctx)
	if e == nil {
		return false, err
	}
	if err := s.Store.Audit.Record(ctx, by, "cancel-match", e.firstRunID); err != nil {
		return true, err
	}
	return true, s.Temporal.CancelWorkflow(ctx, e.id, "")
}
