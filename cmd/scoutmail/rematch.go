package main

import (
	"context"
	"errors"
	"fmt"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
	"scoutmail/starter"
)

// matchForSlot calls match, for a slot of a date. If the date has a published run, a match that fails or takes
// longer than rematch_wait is no error: matchForSlot says so, and returns that run. Otherwise it returns 0.
func (a *app) matchForSlot(
	ctx context.Context, s *starter.Starter, date scout.Date, match func(context.Context) error,
) (fallback scout.RunID, err error) {
	earlier, err := s.DayRun(ctx, date)
	if errors.Is(err, sqldb.ErrNotFound) {
		return 0, match(ctx)
	}
	if err != nil {
		return 0, err
	}
	wait := a.settings.Allocation.RematchWait
	limited, stop := context.WithTimeout(ctx, wait)
	defer stop()
	if wait == 0 {
		limited = ctx
	}
	switch err = match(limited); {
	case err == nil || ctx.Err() != nil:
		return 0, err
	case limited.Err() != nil:
		fmt.Fprintf(a.stderr, "The match is not done after %s, and goes on.\n", wait)
	case errors.Is(err, scout.ErrMatchFailed):
		fmt.Fprintf(a.stderr, "Warning: %s.\n", err)
	default:
		return 0, err
	}
	fmt.Fprintf(a.stderr, "Using run %s.\n", runName(earlier))
	return earlier.ID, nil
}

// runToPlanFrom returns the run that a slot of a date would be planned from now. If today's is missing or out of
// date, it first runs a real match, which is published.
func (a *app) runToPlanFrom(ctx context.Context, s *starter.Starter, date scout.Date) (*scout.Run, error) {
	input, err := s.Store.Runs.InputRevision(ctx)
	if err != nil {
		return nil, err
	}
	run, err := s.DayRun(ctx, date)
	switch {
	case err == nil && (run.Revision >= input || date != a.today() || a.settings.Allocation.RematchWait == 0):
		return run, nil
	case err != nil && !errors.Is(err, sqldb.ErrNotFound):
		return nil, err
	case date != a.today():
		return nil, fmt.Errorf("%s has no run, and matching it would replace the current shortlists", date)
	}
	_, err = a.matchForSlot(ctx, s, date, func(ctx context.Context) error {
		meter := a.newMeter()
		defer meter.clear()
		_, err := s.Match(ctx, date, meter.show)
		return err
	})
	if err != nil {
		return nil, detached(ctx, err, "match", "scoutmail match", "scoutmail match --cancel")
	}
	return s.DayRun(ctx, date)
}
