package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
	"scoutmail/starter"
)

// deadJobs is what the latest finished run left out.
type deadJobs struct {
	Run  scout.RunID       `json:"run,omitempty"`
	Jobs []runs.DeadLetter `json:"jobs"`
}

func (a *app) deadCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "dead",
		Short:   "List or retry the jobs that failed for their own reasons and were left out of a match",
		Example: "  scoutmail dead list\n  scoutmail dead redrive",
	}
	var asJSON bool
	list := &cobra.Command{
		Use:     "list",
		Short:   "Show the dead jobs of the latest finished run, and why",
		Example: "  scoutmail dead list --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			dead, err := readDeadJobs(cmd.Context(), db)
			return report(a, asJSON, dead, err, a.printDeadJobs)
		},
	}
	list.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	command.AddCommand(list, &cobra.Command{
		Use: "redrive", Short: "Give the dead jobs another try, in a new match",
		Long: "A published run never changes, so this forgets which keywords Solr refused and runs a match.\n" +
			"It exits with 3 if some jobs are still dead.",
		Example: "  scoutmail dead redrive", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.openStarter(cmd.Context())
			if err != nil {
				return err
			}
			return a.redriveDeadJobs(cmd.Context(), s)
		},
	})
	return command
}

func readDeadJobs(ctx context.Context, db *store.Store) (deadJobs, error) {
	run, err := db.Runs.LastVerdict(ctx)
	if errors.Is(err, sqldb.ErrNotFound) {
		return deadJobs{Jobs: []runs.DeadLetter{}}, nil
	}
	if err != nil {
		return deadJobs{}, err
	}
	jobs, err := db.Runs.DeadLetters(ctx, run.ID)
	return deadJobs{run.ID, jobs}, err
}

func (a *app) printDeadJobs(dead deadJobs) error {
	if len(dead.Jobs) == 0 {
		fmt.Fprintln(a.stdout, "No job is dead.")
		return nil
	}
	rows := [][]string{{"RUN", "JOB", "CAUSE"}}
	for _, job := range dead.Jobs {
		rows = append(rows, []string{fmt.Sprint(dead.Run), job.JobID, job.Cause})
	}
	return printTable(a.stdout, rows)
}

func (a *app) redriveDeadJobs(ctx context.Context, s *starter.Starter) error {
	dead, err := readDeadJobs(ctx, s.Store)
	if err != nil {
		return err
	}
	if len(dead.Jobs) == 0 {
		return a.printDeadJobs(dead)
	}
	if err := s.ReviveDead(ctx, audit.Staff{Actor: loginName()}); err != nil {
		return err
	}
	if err := a.match(ctx, s); err != nil {
		return err
	}
	if dead, err = readDeadJobs(ctx, s.Store); err != nil {
		return err
	}
	if err := a.printDeadJobs(dead); err != nil || len(dead.Jobs) == 0 {
		return err
	}
	return exitError{exitRejected, fmt.Errorf("still dead: %s", commas(len(dead.Jobs)))}
}
