package main

import (
	"github.com/spf13/cobra"

	"scoutmail/internal/importer"
)

func completeImport(_ *cobra.Command, args []string, _ string) (kinds []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	for _, kind := range importer.Kinds {
		kinds = append(kinds, string(kind))
	}
	return kinds, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeSlot(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	if a.settings.Load(a.environ) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return a.slotNames(), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeSchedule(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	slots, directive := a.completeSlot(cmd, args, typed)
	return append(slots, "match", "prune"), directive
}

// completeSlotFlags offers the slots' names for the --slot of a command and of all below it.
func (a *app) completeSlotFlags(command *cobra.Command) {
	if command.Flags().Lookup("slot") != nil {
		// This fails only for a flag that is absent, or that has its completion already.
		_ = command.RegisterFlagCompletionFunc("slot", a.completeSlot)
	}
	for _, child := range command.Commands() {
		a.completeSlotFlags(child)
	}
}
