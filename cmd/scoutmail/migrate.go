package main

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"scoutmail/internal/pipeline"
	"scoutmail/internal/solr"
	"scoutmail/internal/store"
	"scoutmail/starter"
)

func (a *app) migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "migrate",
		Short:   "Create or upgrade the MySQL schema and the Solr collection",
		Long:    "If an upgrade changes how keywords match, this also builds the new Solr collection beside the old.",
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
	a.sealKey(ctx, db)
	if err := index.Migrate(ctx); err != nil {
		return err
	}
	return a.fillNewIndex(ctx, db, index)
}

// fillNewIndex builds the new index now, beside the old one, so that no slot's match has to.
func (a *app) fillNewIndex(ctx context.Context, db *store.Store, index *solr.Client) error {
	outdated, err := index.Outdated(ctx)
	if err != nil || len(outdated) == 0 {
		return err
	}
	meter := a.newMeter()
	var showing sync.Mutex
	_, err = pipeline.New(db, index).Index(ctx, func(done, total int) {
		showing.Lock()
		defer showing.Unlock()
		meter.show(starter.Progress{Stage: "Building the new index", Done: done, Total: total})
	})
	meter.clear()
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Built the Solr collection %s. The first match of this release drops %s.\n",
		index.Collection(), strings.Join(outdated, " and "))
	return nil
}
