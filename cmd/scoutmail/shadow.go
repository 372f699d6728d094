package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/starter"
)

func (a *app) shadowCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "shadow",
		Short: "Run matches and slots as a trial that sends nothing",
		Long: "In shadow mode every match and slot, scheduled ones too, works on a ledger of the trial's own.\n" +
			"`status` lists its slots, `export shadow` what they would have sent, and `compare` how that\n" +
			"differs from another batch.",
		Example: "  scoutmail shadow start\n  scoutmail mail --slot morning\n  scoutmail shadow stop",
	}
	command.AddCommand(a.shadowSwitch("start", "Send nothing from now on, and keep a shadow ledger", true),
		a.shadowSwitch("stop", "Discard the shadow ledger; later slots are real", false))
	return command
}

func (a *app) shadowSwitch(name, short string, on bool) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Example: "  scoutmail shadow " + name, Args: cobra.NoArgs}
	return a.changeCommand(command, func(ctx context.Context, db *store.Store, by audit.Staff, _ []string) error {
		return db.Ledger.SetShadow(ctx, by, on)
	})
}

func (a *app) shadowSlot(
	ctx context.Context, s *starter.Starter, trial int64, key scout.SlotKey, from scout.RunID,
) error {
	meter := a.newMeter()
	slot, err := s.Shadow(ctx, trial, key, from, meter.show)
	meter.clear()
	if err != nil {
		return detached(ctx, err, "shadow slot", "scoutmail mail "+slotArguments(key), "scoutmail match --cancel")
	}
	fmt.Fprintf(a.stdout, "Shadow mode: slot %s would have sent %s mails. Nothing was sent.\n", key, commas(slot.Mails))
	printNotDue(a.stdout, slot.NotDue)
	if slot.Note.Given() {
		fmt.Fprintf(a.stdout, "A real slot would have been stopped: %s.\n", slot.Note)
	}
	return nil
}
