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
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags := cmd.Flags(); flags.Changed("keep-runs") || flags.Changed("keep-mail-days") {
				return usageError("a prune goes by the worker's settings: give keep-runs and keep-mail-days to `scoutmail worker`")
			}
			s, err := a.openStarter(cmd.Context())
			if err != nil {
				return err
			}
			meter := a.newMeter()
			pruned, err := s.Prune(cmd.Context(), meter.show)
			if meter.clear(); err != nil {
				return detached(cmd.Context(), err, "prune", "scoutmail prune", "temporal workflow cancel --workflow-id prune")
			}
			fmt.Fprintf(a.stdout, "Pruned %s runs and %s slots: %s rows in all.\n", commas(pruned.Runs), commas(pruned.Slots), commas(pruned.Rows))
			return nil
		},
	}
}
