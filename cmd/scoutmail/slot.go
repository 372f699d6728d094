package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
)

func (a *app) slotCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "slot",
		Short:   "Pause, resume, release or cancel a slot; list or redrive its mail",
		Example: "  scoutmail slot pause --slot morning\n  scoutmail slot mails --slot morning --state failed",
	}
	command.AddCommand(
		a.slotOrder(scout.Pause, "Stop a slot once the mail in flight is done", "is paused"),
		a.slotOrder(scout.Resume, "Let a paused slot go on", "goes on"),
		a.slotOrder(scout.Release, "Let a held slot go out", "is released"),
		a.slotOrder(scout.Cancel, "End a slot; its pending mail expires, and the jobs stay available", "is cancelled"),
		a.slotMailsCommand(),
		a.redriveCommand(),
	)
	return command
}

// slotOrder returns a command that changes a slot in MySQL, where it binds every sender at once.
func (a *app) slotOrder(order scout.SlotOrder, short, outcome string) *cobra.Command {
	var (
		flags slotFlags
		by    audit.Staff
	)
	name := string(order)
	command := &cobra.Command{
		Use:     name + " --slot NAME",
		Short:   short,
		Example: "  scoutmail slot " + name + " --slot morning",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			open := a.openStarter
			if order == scout.Pause || order == scout.Cancel {
				open = a.openLazyStarter // Mail must stop even while Temporal is down.
			}
			s, key, err := a.openSlot(cmd.Context(), flags, open)
			if err != nil {
				return err
			}
			if err := s.Order(cmd.Context(), by, order, key); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Slot %s %s.\n", key, outcome)
			return nil
		},
	}
	declareStaff(command, &by)
	flags.declare(command)
	return command
}

// parseStates reads a --state flag.
func parseStates(names []string, allowed ...scout.DeliveryState) ([]scout.DeliveryState, error) {
	states := make([]scout.DeliveryState, len(names))
	for i, name := range names {
		if states[i] = scout.DeliveryState(name); !slices.Contains(allowed, states[i]) {
			return nil, usageError("--state is %q, and must be among %v", name, allowed)
		}
	}
	return states, nil
}
