package main

import (
	"context"
	"fmt"
	"time"

	"scoutmail/internal/forecast"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/starter"
)

type runStatus struct {
	*scout.Run
	ChunksDone int `json:"chunks_done"`
	RangesDone int `json:"ranges_done"`
	// Spent adds up the steps, which overlap, so it may exceed the run's duration.
	Spent scout.Spent `json:"spent"`
	forecast.Report
	progress starter.Progress
}

func (a *app) runStatuses(ctx context.Context, db *store.Store, limit int) ([]runStatus, error) {
	runs, err := db.Runs.RecentRuns(ctx, limit)
	if err != nil {
		return nil, err
	}
	statuses := make([]runStatus, len(runs))
	for i, run := range runs {
		steps, err := db.Runs.Steps(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		s := runStatus{Run: run, progress: starter.ProgressOf(run, steps)}
		if s.Report, err = a.forecasts(db).Of(ctx, run, steps, time.Now()); err != nil {
			return nil, err
		}
		for _, step := range steps {
			s.Spent.Solr += step.Solr
			s.Spent.Compute += step.Compute
			s.Spent.MySQL += step.MySQL
			switch step.Stage {
			case scout.StageScore:
				s.ChunksDone++
			case scout.StageRank:
				s.RangesDone++
			}
		}
		statuses[i] = s
	}
	return statuses, nil
}

func (a *app) printRuns(runs []runStatus) error {
	if len(runs) == 0 {
		fmt.Fprintln(a.stdout, "No match has run yet.")
		return nil
	}
	rows := [][]string{{"RUN", "DATE", "STATE", "JOBS", "CANDIDATES", "PAIRS"}}
	for _, run := range runs {
		rows = append(rows, []string{
			fmt.Sprint(run.ID), run.Date.String(), string(run.State),
			commas(run.Jobs), commas(run.Candidates), commas(run.Pairs),
			run.note() + trialMark(run.Shadow != 0) + modelMark(run.Run),
		})
	}
	if err := printTable(a.stdout, rows); err != nil {
		return err
	}
	latest := runs[0]
	if f := latest.Forecast; f != nil && f.Misses {
		fmt.Fprintf(a.stdout, "ALERT: run %d %s.\n", latest.ID, f)
	} else if f != nil {
		fmt.Fprintf(a.stdout, "Run %d %s.\n", latest.ID, f)
	}
	if latest.Bottleneck != nil {
		fmt.Fprintf(a.stdout, "The bottleneck of run %d is %s.\n", latest.ID, latest.Bottleneck)
	}
	if latest.DeadJobs > 0 {
		fmt.Fprintf(a.stdout, "Dead jobs in run %d: %s. See `scoutmail dead list`.\n",
			latest.ID, commas(latest.DeadJobs))
	}
	return nil
}

func (r runStatus) note() string {
	switch {
	case r.State == scout.RunPublished:
		return "took " + duration(r.Run).String()
	case r.State != scout.RunRunning:
		return r.Failure
	case r.progress.Total > 0:
		return fmt.Sprintf("%s, %d of %d", r.progress.Stage, r.progress.Done, r.progress.Total)
	}
	return r.progress.Stage
}
