package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/activities"
	"scoutmail/internal/importer"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/store"
	"scoutmail/starter"
)

func (a *app) sources(db *store.Store) *importer.Sources {
	sources := &importer.Sources{Store: db, Zone: a.settings.Zone, MaxAge: a.settings.Keeping.SourceMaxAge}
	for _, s := range a.settings.Keeping.Sources() {
		sources.Feeds = append(sources.Feeds, importer.Feed{Kind: importer.Kind(s.Kind), DSN: s.DSN, Query: s.Query, Replace: s.Replace})
	}
	return sources
}

func (a *app) keeping(db *store.Store, steps *pipeline.Pipeline) *activities.Keeping {
	k := &a.settings.Keeping
	return &activities.Keeping{
		Store: db, Pipeline: steps, Sources: a.sources(db),
		Retention: store.Retention{Runs: k.Runs, MailDays: k.MailDays, Cooldowns: a.settings.Match.Cooldowns},
	}
}

func (a *app) pullCommand() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:     "pull",
		Short:   "Import the configured sources now",
		Long:    "Imports each source that has a query in the settings, as workers do before the daily match and each slot.",
		Example: "  scoutmail pull\n  scoutmail pull --source-dsn 'reader:secret@tcp(db:3306)/site' --source-jobs 'SELECT * FROM open_jobs'",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.pull(cmd.Context(), force) },
	}
	command.Flags().BoolVar(&force, "force", false, "retire what a source in source-replace lacks, however much that is")
	return command
}

func (a *app) pull(ctx context.Context, force bool) error {
	if len(a.settings.Keeping.Sources()) == 0 {
		return usageError("no source is configured: set source_dsn and a query, such as source_jobs")
	}
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	var failures []error
	sources, rejected := a.sources(db), 0
	for _, feed := range sources.Feeds {
		problems := 0
		summary, err := sources.Pull(ctx, feed, importer.Options{Force: force, Report: func(p importer.Problem) {
			if problems++; problems <= problemsShown {
				fmt.Fprintln(a.stderr, p)
			}
		}})
		if err == nil || summary.Rows > 0 {
			err = cmp.Or(err, a.printImport(feed.Kind, summary, &importFlags{Options: importer.Options{Replace: feed.Replace}}))
		}
		failures, rejected = append(failures, err), rejected+summary.Rejected
	}
	if err := errors.Join(failures...); err != nil || rejected == 0 {
		return err
	}
	return exitError{exitRejected, fmt.Errorf("rejected %s rows", commas(rejected))}
}

// meterFor shows a workflow that has no stages of its own.
func (a *app) meterFor(stage string) (watch starter.Watcher, done func()) {
	meter := a.newMeter()
	return func(p starter.Progress) {
		if p.Stage == "indexing" && p.Total == 0 {
			p.Stage = stage
		}
		meter.show(p)
	}, meter.clear
}

func (a *app) forgetCommand() *cobra.Command {
	var actor string
	command := &cobra.Command{
		Use:   "forget CANDIDATE...",
		Short: "Remove a person from MySQL, Solr and every run, for good",
		Long: "Stops the person's mail at once, and erases their data after any running match. Only hashes of their id and\n" +
			"addresses stay, which keep them from being imported or mailed again. It cannot be undone, and is safe to repeat.",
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
		forgetting, err := s.Store.BeginForgetting(ctx, actor, strings.TrimSpace(id))
		if err != nil {
			failures = append(failures, err)
			continue
		}
		if accepted = append(accepted, id); len(forgetting.Sharers) > 0 {
			fmt.Fprintf(a.stderr, "The candidates %q share an address with %s, and get no more mail there. If they are the same person, forget them too.\n",
				forgetting.Sharers, id)
		}
	}
	if len(accepted) == 0 {
		return errors.Join(failures...)
	}
	watch, done := a.meterFor("erasing")
	err = s.Erase(ctx, watch)
	if done(); err != nil {
		return fmt.Errorf("mail and imports are stopped, but the data may not be erased yet; repeat this command, or the next prune finishes it: %w", err)
	}
	for _, id := range accepted {
		fmt.Fprintf(a.stdout, "Candidate %s is forgotten.\n", id)
	}
	return errors.Join(failures...)
}

func (a *app) exportCandidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "candidate ID",
		Short:   "All that is held on one candidate, with their consent record, as JSON",
		Example: "  scoutmail export candidate c7 > c7.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			dossier, err := db.Dossier(cmd.Context(), strings.TrimSpace(args[0]))
			if err != nil {
				return err
			}
			return writeJSON(a.stdout, dossier)
		},
	}
}

func (a *app) pruneCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "prune",
		Short:   "Delete old runs, mail and record versions now",
		Long:    "Does what the daily prune does, by the worker's keep-runs and keep-mail-days.",
		Example: "  scoutmail prune",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags := cmd.Flags(); flags.Changed("keep-runs") || flags.Changed("keep-mail-days") {
				return usageError("a prune goes by the worker's settings: give keep-runs and keep-mail-days to `scoutmail worker`")
			}
			s, err := a.openStarter(cmd.Context())
			if err != nil {
				return err
			}
			watch, done := a.meterFor("pruning")
			pruned, err := s.Prune(cmd.Context(), watch)
			if done(); err != nil {
				return detached(cmd.Context(), err, "prune", "scoutmail prune", "temporal workflow cancel --workflow-id prune")
			}
			fmt.Fprintf(a.stdout, "Pruned %s runs and %s slots: %s rows in all.\n", commas(pruned.Runs), commas(pruned.Slots), commas(pruned.Rows))
			return nil
		},
	}
}

func (a *app) reconcileCommand() *cobra.Command {
	var (
		dryRun bool
		by     store.Staff
	)
	command := &cobra.Command{
		Use:   "reconcile",
		Short: "Let mail go out again after MySQL was restored from a backup",
		Long: "Ends for good every slot that has gone out since the backup, and lifts the hold on all other mail. First import\n" +
			"the opt-outs, blocks and history of that time, and forget again whoever was forgotten in it.",
		Example: "  scoutmail reconcile --dry-run\n  scoutmail reconcile",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.reconcile(cmd.Context(), by, dryRun) },
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what was lost, and leave mail held")
	declareStaff(command, &by)
	return command
}

func (a *app) reconcile(ctx context.Context, by store.Staff, dryRun bool) error {
	s, err := a.openStarter(ctx)
	if err != nil {
		return err
	}
	if err := s.Mark(ctx); err != nil {
		return err
	}
	loss, err := s.Store.Loss(ctx)
	if err != nil {
		return err
	}
	if loss == nil {
		fmt.Fprintln(a.stdout, "MySQL has lost nothing, so there is nothing to reconcile.")
		return nil
	}
	from := "the backup"
	if !loss.From.IsZero() {
		from = loss.From.In(a.settings.Zone).Format(time.DateTime)
	}
	fmt.Fprintf(a.stdout, "MySQL was restored. Imports, opt-outs, erasures and sends between %s and %s may be lost.\n",
		from, loss.Until.In(a.settings.Zone).Format(time.DateTime))
	for _, key := range loss.Slots {
		fmt.Fprintf(a.stdout, "Slot %s has gone out, and must not go again.\n", key)
	}
	if dryRun {
		return nil
	}
	if err := s.Store.Reconcile(ctx, by, loss); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "Reconciled. New slots can go out, and `scoutmail slot release` sends one that is still held.")
	return s.Mark(ctx)
}
