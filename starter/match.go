package starter

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"go.temporal.io/sdk/temporal"

	"scoutmail/activities"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/sqldb"
	"scoutmail/workflows"
)

// Match runs a match of the input as it is now, and waits. It joins one in progress that has the same
// date, input and settings, and otherwise follows it.
func (s *Starter) Match(ctx context.Context, date scout.Date, watch Watcher) (*scout.Run, error) {
	return retryOutages(ctx, watch, func() (*scout.Run, error) { return s.match(ctx, date, watch) })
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
		e, err := s.runningMatch(ctx)
		if err != nil {
			return nil, err
		}
		if e != nil {
			run, err := s.awaitMatch(ctx, e, watch)
			if isNotFound(err) {
				continue // Temporal has lost it.
			}
			if err != nil && !errors.Is(err, scout.ErrMatchFailed) || s.hasInput(run, date, revision) {
				return run, err
			}
			continue
		}
		if err := s.awaitDelayedErasure(ctx, watch); err != nil {
			return nil, err
		}
		if e, err = s.startMatch(ctx, date); err != nil {
			return nil, err
		}
		if e != nil {
			if run, err := s.awaitMatch(ctx, e, watch); !isNotFound(err) {
				return run, err
			}
		}
	}
}

// DayRun returns the published run of a date, through any outage.
func (s *Starter) DayRun(ctx context.Context, date scout.Date) (*scout.Run, error) {
	return retryOutages(ctx, nil, func() (*scout.Run, error) { return s.Store.Runs.PublishedRun(ctx, date) })
}

// hasInput reports whether a run has a date, at least a revision, and our settings.
func (s *Starter) hasInput(run *scout.Run, date scout.Date, revision int64) bool {
	if run == nil || run.Date != date || run.Revision < revision {
		return false
	}
	ours := s.Settings.MatchSettings()
	// The model and the treatment come from the database, so the revision covers them.
	ours.Model, ours.Treatment = run.Settings.Model, run.Settings.Treatment
	return reflect.DeepEqual(run.Settings, ours)
}

// awaitDelayedErasure waits for an erasure that has already given way to a match. Otherwise one `match` command
// after another could put it off for ever. Slots and the daily match never wait here: they are few in a day.
func (s *Starter) awaitDelayedErasure(ctx context.Context, watch Watcher) error {
	erasure, err := s.firstRunning(ctx, workflows.ForgetID)
	if erasure == nil {
		return err
	}
	lastMatch, err := s.latest(ctx, workflows.MatchID)
	if lastMatch == nil || !lastMatch.endedAt.After(erasure.startedAt) {
		return err
	}
	return s.awaitEnd(ctx, erasure, watch)
}

// StartMatch starts a match, unless one is running, and does not wait for it.
func (s *Starter) StartMatch(ctx context.Context, date scout.Date) error {
	_, err := s.startMatch(ctx, date)
	return err
}

// startMatch returns nil if a match is already running.
func (s *Starter) startMatch(ctx context.Context, date scout.Date) (*execution, error) {
	options := exclusive(workflows.MatchID, "Match of "+date.String())
	in := workflows.MatchInput{Date: date, Settings: s.Settings.MatchSettings(), Window: s.Settings.Match.ChunkWindow}
	started, err := s.Temporal.ExecuteWorkflow(ctx, options, workflows.Match, in)
	if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("starting the match: %w", err)
	}
	return &execution{id: workflows.MatchID, firstRunID: started.GetRunID(), kind: matchKind}, nil
}

// runningMatch returns the match in progress, or nil.
func (s *Starter) runningMatch(ctx context.Context) (*execution, error) {
	return s.firstRunning(ctx, workflows.MatchID)
}

// awaitMatch waits for a match to end. It returns the run, if there was one, even with scout.ErrMatchFailed.
func (s *Starter) awaitMatch(ctx context.Context, e *execution, watch Watcher) (*scout.Run, error) {
	_, ending := await[activities.RunRef](ctx, s, e, s.reporter(ctx, e, watch))
	if ending != nil {
		if !endedBadly(ending) {
			return nil, ending
		}
		ending = workflows.MatchFailure(ending)
	}
	run, err := retryOutages(ctx, watch, func() (*scout.Run, error) {
		return s.Store.Runs.RunOfWorkflow(ctx, e.firstRunID)
	})
	if err != nil && !errors.Is(err, sqldb.ErrNotFound) {
		return nil, err
	}
	return run, ending
}

// CancelMatch cancels the match in progress, or else the index, and reports whether there was one. It never cancels an
// erasure, which someone has a right to.
func (s *Starter) CancelMatch(ctx context.Context, by audit.Staff) (bool, error) {
	e, err := s.firstRunning(ctx, workflows.MatchID, workflows.IndexID)
	if e == nil {
		return false, err
	}
	if err := s.Store.Audit.Record(ctx, by, "cancel-match", e.firstRunID); err != nil {
		return true, err
	}
	return true, s.Temporal.CancelWorkflow(ctx, e.id, "")
}
