package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) indexCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "index",
		Short:   "Bring Solr up to date, after any running match",
		Long:    "Sends Solr the candidates whose text it lacks. Every match does this too, as its first step.",
		Example: "  scoutmail index",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.openStarter(cmd.Context())
			if err != nil {
				return err
			}
			meter := a.newMeter()
			documents, err := s.Index(cmd.Context(), meter.show)
			meter.clear()
			if err != nil {
				return detached(cmd.Context(), err, "indexing", "scoutmail index", "scoutmail match --cancel")
			}
			fmt.Fprintf(a.stdout, "Solr is up to date: %s documents changed.\n", commas(documents))
			return nil
		},
	}
}
