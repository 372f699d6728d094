package activities

import (
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// FoundRun is the run that meets a need. If there is none, it has the worker's settings for a new match.
type FoundRun struct {
	Run      scout.RunID         `json:",omitempty"`
	Settings scout.MatchSettings `json:",omitzero"`
	Window   int                 `json:",omitempty"`
}

// FindRun looks for a run that meets a need. It sees only the runs of the trial under way, or else only real ones.
func (a *Matching) FindRun(ctx context.Context, need scout.MatchNeed) (FoundRun, error) {
	defer startHeartbeat(ctx).stop()
	run, err := a.runFor(ctx, need)
	switch {
	case errors.Is(err, sqldb.ErrNotFound), err == nil && run.Revision < need.Revision:
		return FoundRun{Settings: a.Settings, Window: a.Window}, nil
	case err != nil:
		return FoundRun{}, finalIf(err, scout.ErrMatchFailed)
	}
	return FoundRun{Run: run.ID}, nil
}

func (a *Matching) runFor(ctx context.Context, need scout.MatchNeed) (*scout.Run, error) {
	latest, err := a.Store.Runs.LatestRun(ctx, need.Date)
	if err != nil {
		return nil, err
	}
	// A terminated run is recorded as ended only when other work finds it, which says nothing of when it stopped.
	endedMeanwhile := latest.EndedAt.After(need.Since) && latest.Failure != scout.RunTerminated &&
		latest.Failure != scout.RunAnalysisChanged
	switch {
	case endedMeanwhile && latest.State == scout.RunPublished:
		return latest, nil
	case endedMeanwhile && latest.State == scout.RunCancelled:
		return nil, fmt.Errorf("%w: it was cancelled", scout.ErrMatchFailed)
	case endedMeanwhile:
		return nil, fmt.Errorf("%w: %s", scout.ErrMatchFailed, latest.Failure)
	case need.Fresh:
		return nil, sqldb.ErrNotFound
	}
	return a.Store.Runs.PublishedRun(ctx, need.Date)
}
