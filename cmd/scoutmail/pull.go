package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/importer"
	"scoutmail/internal/store"
)

func (a *app) sources(db *store.Store) *importer.Sources {
	sources := &importer.Sources{
		Store: db, Zone: a.settings.Zone, Currency: a.settings.Currency, MaxAge: a.settings.Pull.SourceMaxAge,
	}
	for _, s := range a.settings.Pull.Sources() {
		feed := importer.Feed{Kind: importer.Kind(s.Kind), DSN: s.DSN, Query: s.Query, Replace: s.Replace}
		sources.Feeds = append(sources.Feeds, feed)
	}
	return sources
}

func (a *app) pullCommand() *cobra.Command {
	var options importer.Options
	command := &cobra.Command{
		Use:   "pull",
		Short: "Import the configured sources now",
		Long: `Imports each source that has a query in the settings, as workers do before the daily match and
each slot.`,
		Example: `  scoutmail pull
  scoutmail pull --source-dsn 'reader:secret@tcp(db:3306)/site' --source-jobs 'SELECT * FROM open_jobs'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.pull(cmd.Context(), options) },
	}
	command.Flags().BoolVar(&options.Force, "force", false, "accept a source that looks broken or cut short")
	declareStaff(command, &options.By)
	return command
}

func (a *app) pull(ctx context.Context, asked importer.Options) error {
	if len(a.settings.Pull.Sources()) == 0 {
		return usageError("no source is configured: set source_dsn and a query, such as source_jobs")
	}
	a.overrides.PreferOwn = everySetting
	// It pulls only the sources that it was given, since the installation's need logins that are not shared.
	sourceSettings := a.settings.Pull
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	a.settings.Pull = sourceSettings
	var failures []error
	sources, rejected := a.sources(db), 0
	for _, feed := range sources.Feeds {
		flags := &importFlags{Options: importer.Options{Replace: feed.Replace, Force: asked.Force, By: asked.By}}
		summary, err := a.followImport(feed.Kind, flags, func(options importer.Options) (importer.Summary, error) {
			return sources.Pull(ctx, feed, options)
		})
		failures, rejected = append(failures, err), rejected+summary.Rejected
	}
	if err := errors.Join(failures...); err != nil || rejected == 0 {
		return err
	}
	return exitError{exitRejected, fmt.Errorf("rejected %s rows", commas(rejected))}
}
