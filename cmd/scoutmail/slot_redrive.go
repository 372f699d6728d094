package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/starter"
)

func (a *app) redriveCommand() *cobra.Command {
	var (
		flags     slotFlags
		names     []string
		candidate string
		by        audit.Staff
	)
	command := &cobra.Command{
		Use:   "redrive --slot NAME",
		Short: "Try a slot's failed, expired or unknown mail again, and wait",
		Long: `Makes the mail pending again, and gives the slot a new period of validity. Every rule is checked
anew, so no pair that a later slot has sent is repeated. An unknown mail may have arrived:
redriving it may send a second copy. A hold that was never released comes back. Cancelled mail is
redriven only with --candidate or --state cancelled.`,
		Example: `  scoutmail slot redrive --slot morning
  scoutmail slot redrive --slot morning --date 2026-04-01 --state unknown --candidate c7`,
		Args:    cobra.NoArgs,
		PreRunE: a.refuseSlotSettings,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			states, err := parseStates(names, scout.Failed, scout.Expired, scout.Unknown, scout.Cancelled)
			if err != nil {
				return err
			}
			s, key, err := a.openSlot(ctx, flags, a.openStarter)
			if err != nil {
				return err
			}
			if err := a.maySend(cmd, s, key); err != nil {
				return err
			}
			began := time.Now()
			mails, err := s.Redrive(ctx, by, key, states, candidate)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Redriving %s %s mails of slot %s.\n",
				commas(mails), strings.Join(names, " or "), key)
			if mails == 0 {
				return nil
			}
			return a.awaitRedrive(ctx, s, key, began)
		},
	}
	flags.declare(command)
	command.Flags().StringSliceVar(&names, "state", []string{"failed"},
		"the states to redrive: failed, expired, unknown or cancelled")
	declareStaff(command, &by)
	command.Flags().StringVar(&candidate, "candidate", "", "only this candidate's mail")
	return command
}

func (a *app) awaitRedrive(ctx context.Context, s *starter.Starter, key scout.SlotKey, began time.Time) error {
	slot, err := a.awaitSlot(ctx, s, key, 0, false)
	if err != nil {
		return err
	}
	if slot.Brake == scout.Held && slot.Hold.Given() {
		fmt.Fprintln(a.stdout, "The slot's hold was never released for this mail, so it is back.")
	}
	if slot.State != scout.SlotCancelled {
		return a.reportSlot(ctx, s, slot, began)
	}
	tally, err := s.Tally(ctx, slot)
	if err == nil {
		fmt.Fprintf(a.stdout, "The redrive has ended, and slot %s stays cancelled. %s.\n", key, tally)
	}
	return err
}
