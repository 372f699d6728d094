// Package forecast says, from MySQL alone, when a run will finish and what holds it up.
package forecast

import (
	"context"
	"errors"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
)

// Reader works out reports on runs, against a day's slots.
type Reader struct {
	Store    *store.Store
	Slots    []scout.SlotTime
	Calendar scout.Calendar
}

// Report is how a run is doing.
type Report struct {
	// Forecast is nil once the run has ended.
	Forecast *Forecast `json:"forecast,omitempty"`
	// Bottleneck is nil until a step has finished.
	Bottleneck *Bottleneck `json:"bottleneck,omitempty"`
}

// Of reports on a run that has finished the given steps.
func (r Reader) Of(ctx context.Context, run *scout.Run, steps []scout.Step, now time.Time) (Report, error) {
	report := Report{Bottleneck: bottleneckOf(run, steps)}
	if run.State != scout.RunRunning {
		return report, nil
	}
	var usual []phase
	last, err := r.Store.Runs.CurrentRun(ctx)
	if err == nil {
		var lastSteps []scout.Step
		lastSteps, err = r.Store.Runs.Steps(ctx, last.ID)
		usual = phasesOf(last, lastSteps)
	}
	if err != nil && !errors.Is(err, sqldb.ErrNotFound) {
		return Report{}, err
	}
	report.Forecast = r.forecast(run, steps, usual, now)
	return report, nil
}

// Latest returns the newest run and a report on it, or sqldb.ErrNotFound.
func (r Reader) Latest(ctx context.Context, now time.Time) (*scout.Run, Report, error) {
	runs, err := r.Store.Runs.RecentRuns(ctx, 1)
	if err != nil {
		return nil, Report{}, err
	}
	if len(runs) == 0 {
		return nil, Report{}, sqldb.ErrNotFound
	}
	steps, err := r.Store.Runs.Steps(ctx, runs[0].ID)
	if err != nil {
		return nil, Report{}, err
	}
	report, err := r.Of(ctx, runs[0], steps, now)
	return runs[0], report, err
}
