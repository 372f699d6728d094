package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) forgetCommand() *cobra.Command {
	var actor string
	command := &cobra.Command{
		Use:   "forget CANDIDATE...",
		Short: "Remove a person from MySQL, Solr and every run, for good",
		Long: `Stops the person's mail at once, and erases their data after any running match. Only hashes of
their id and addresses stay, which keep them from being imported or mailed again. It cannot be
undone, and is safe to repeat.`,
		Example: "  scoutmail export candidate c7 > c7.json\n  scoutmail forget c7",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.forget(cmd.Context(), actor, ids)
		},
	}
	command.Flags().StringVar(&actor, "by", loginName(), "who does this, for the audit log")
	return command
}

func (a *app) forget(ctx context.Context, actor string, ids []string) error {
	s, err := a.openStarter(ctx)
	if err != nil {
		return err
	}
	var (
		accepted []string
		failures []error
	)
	for _, id := range ids {
		forgetting, err := s.Store.Retention.BeginForgetting(ctx, actor, strings.TrimSpace(id))
		if err != nil {
			failures = append(failures, err)
			continue
		}
		if accepted = append(accepted, id); len(forgetting.Sharers) > 0 {
			fmt.Fprintf(a.stderr, "The candidates %q share an address with %s, and get no more mail there. "+
				"If they are the same person, forget them too.\n",
				forgetting.Sharers, id)
		}
	}
	if len(accepted) == 0 {
		return errors.Join(failures...)
	}
	meter := a.newMeter()
	err = s.Erase(ctx, meter.show)
	if meter.clear(); err != nil {
		return fmt.Errorf("mail and imports are stopped, but the data may not be erased yet; "+
			"repeat this command, or the next prune finishes it: %w", err)
	}
	for _, id := range accepted {
		fmt.Fprintf(a.stdout, "Candidate %s is forgotten.\n", id)
	}
	return errors.Join(failures...)
}
