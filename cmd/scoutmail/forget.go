package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/importer"
)

func (a *app) forgetCommand() *cobra.Command {
	var (
		actor, file string
		options     importer.Options
	)
	command := &cobra.Command{
		Use:   "forget [CANDIDATE...]",
		Short: "Remove people from MySQL, Solr and every run, for good",
		Long: `Stops their mail at once, and erases their data after any running match. Name them all in one
command, because an erasure goes through all the data. Only hashes of their ids and addresses stay,
which keep them from being imported or mailed until they consent again. It cannot be undone, and
is safe to repeat.`,
		Example: "  scoutmail export candidate c7 > c7.json\n  scoutmail forget c7\n  scoutmail forget --file left.csv",
		Args: func(_ *cobra.Command, ids []string) error {
			if len(ids) == 0 && file == "" {
				return usageError("name at least one candidate, or give --file")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, ids []string) error {
			if file == "" {
				return a.forget(cmd.Context(), actor, ids)
			}
			source, err := a.openList(file, &options)
			if err != nil {
				return err
			}
			listed, err := importer.ReadCohort(cmd.Context(), source, options)
			if err != nil {
				return err
			}
			return a.forget(cmd.Context(), actor, append(ids, listed...))
		},
	}
	command.Flags().StringVar(&actor, "by", loginName(), "who does this, for the audit log")
	command.Flags().StringVar(&file, "file", "", "a file whose candidate_id column names the people")
	declareColumns(command, &options)
	return command
}

func (a *app) forget(ctx context.Context, actor string, ids []string) error {
	s, err := a.openLazyStarter(ctx)
	if err != nil {
		return err
	}
	for i, id := range ids {
		ids[i] = strings.TrimSpace(id)
	}
	answers, err := s.Store.Retention.BeginForgetting(ctx, actor, ids)
	if err != nil {
		return err
	}
	var (
		accepted []string
		failures []error
	)
	for i, forgetting := range answers {
		if forgetting.Err != nil {
			failures = append(failures, forgetting.Err)
			continue
		}
		if accepted = append(accepted, ids[i]); len(forgetting.Sharers) > 0 {
			fmt.Fprintf(a.stderr, "The candidates %q share an address with %s, and get no more mail there. "+
				"If they are the same person, forget them too.\n",
				forgetting.Sharers, ids[i])
		}
	}
	if len(accepted) == 0 {
		return errors.Join(failures...)
	}
	if a.settings.Mail.Secret == "" {
		fmt.Fprintln(a.stderr, "No secret is set, so the hashes that stay have no key until a process with one starts.")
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
