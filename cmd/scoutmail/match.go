package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/config"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/starter"
)

func (a *app) matchCommand() *cobra.Command {
	var cancel bool
	command := &cobra.Command{
		Use:   "match",
		Short: "Find and score every eligible pair, and publish the shortlists",
		Long: `Runs a match and waits for it. A match in progress is joined if it has the same date, input and
settings, and otherwise followed. Ctrl-C leaves the match running.`,
		Example: "  scoutmail match\n  scoutmail match --cancel",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.overrides.PreferOwn = config.IsOfMatching
			s, err := a.openStarter(cmd.Context())
			if err != nil {
				return err
			}
			if cancel {
				return a.cancelMatch(cmd.Context(), s)
			}
			return a.match(cmd.Context(), s)
		},
	}
	command.Flags().BoolVar(&cancel, "cancel", false, "cancel the match in progress; the last published run stays")
	return command
}

func (a *app) match(ctx context.Context, s *starter.Starter) error {
	meter := a.newMeter()
	run, err := s.Match(ctx, a.today(), meter.show)
	meter.clear()
	if err != nil {
		return detached(ctx, err, "match", "scoutmail match", "scoutmail match --cancel")
	}
	fmt.Fprintf(a.stdout, "Run %s is published: %s open jobs, %s candidates, %s eligible pairs, in %s.\n",
		runName(run), commas(run.Jobs), commas(run.Candidates), commas(run.Pairs), duration(run))
	if run.DeadJobs > 0 {
		fmt.Fprintf(a.stdout, "%s jobs failed and were left out; `scoutmail dead list` says why.\n",
			commas(run.DeadJobs))
	}
	return nil
}

func duration(run *scout.Run) time.Duration {
	return run.EndedAt.Sub(run.FrozenAt).Round(100 * time.Millisecond)
}

func (a *app) cancelMatch(ctx context.Context, s *starter.Starter) error {
	found, err := s.CancelMatch(ctx, audit.Staff{Actor: loginName()})
	if err != nil {
		return err
	}
	if !found {
		return errors.New("no match is running")
	}
	fmt.Fprintln(a.stdout, "The match is being cancelled.")
	return nil
}
