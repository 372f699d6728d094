package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "migrate",
		Short:   "Create or upgrade the MySQL schema and the Solr collection",
		Example: "  scoutmail migrate",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.migrate(cmd.Context()); err != nil {
				return a.unreachable(err)
			}
			fmt.Fprintln(a.stdout, "MySQL and Solr are up to date.")
			return nil
		},
	}
}

func (a *app) migrate(ctx context.Context) error {
	db, err := a.dialStore()
	if err != nil {
		return err
	}
	index, err := a.openSolr()
	if err != nil {
		return err
	}
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	return index.Migrate(ctx)
}
