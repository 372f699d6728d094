package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) pruneCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "prune",
		Short:   "Delete old runs, mail and record versions now",
		Long:    "Does what the daily prune does, by the worker's keep-runs and keep-mail-days.",
		Example: "  scoutmail prune",
		Args:    cobra.NoArgs,
		PreRunE: refuseWorkersFlags("keep-runs", "keep-mail-days"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.openStarter(cmd.Context())
			if err != nil {
				return err
			}
			meter := a.newMeter()
			pruned, err := s.Prune(cmd.Context(), meter.show)
			if meter.clear(); err != nil {
				const cancel = "temporal workflow cancel --workflow-id prune"
				return detached(cmd.Context(), err, "prune", "scoutmail prune", cancel)
			}
			fmt.Fprintf(a.stdout, "Pruned %s runs and %s slots: %s rows in all.\n",
				commas(pruned.Runs), commas(pruned.Slots), commas(pruned.Rows))
			return nil
		},
	}
}
