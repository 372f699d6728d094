package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/store/audit"
)

func (a *app) reconcileCommand() *cobra.Command {
	var (
		dryRun bool
		by     audit.Staff
	)
	command := &cobra.Command{
		Use:   "reconcile",
		Short: "Let mail go out again after MySQL was restored from a backup",
		Long: `Ends for good every slot that has gone out since the backup, and lifts the hold on all other mail.
First import the opt-outs, blocks and history of that time, and forget again whoever was forgotten
in it.`,
		Example: "  scoutmail reconcile --dry-run\n  scoutmail reconcile",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.reconcile(cmd.Context(), by, dryRun) },
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what was lost, and leave mail held")
	declareStaff(command, &by)
	return command
}

func (a *app) reconcile(ctx context.Context, by audit.Staff, dryRun bool) error {
	open := a.openStarter
	if dryRun {
		open = a.dialStarter
	}
	s, err := open(ctx)
	if err != nil {
		return err
	}
	if err := s.Checkpoint(ctx); err != nil {
		return err
	}
	loss, err := s.Store.Restore.Loss(ctx)
	if err != nil {
		return err
	}
	if loss == nil {
		fmt.Fprintln(a.stdout, "MySQL has lost nothing, so there is nothing to reconcile.")
		return nil
	}
	from := "the backup"
	if !loss.From.IsZero() {
		from = loss.From.In(a.settings.Zone).Format(time.DateTime)
	}
	fmt.Fprintf(a.stdout, "MySQL was restored. Imports, opt-outs, erasures and sends between %s and %s may be lost.\n",
		from, loss.Until.In(a.settings.Zone).Format(time.DateTime))
	for _, key := range loss.Slots {
		fmt.Fprintf(a.stdout, "Slot %s has gone out, and must not go again.\n", key)
	}
	if dryRun {
		return nil
	}
	if err := s.Store.Restore.Reconcile(ctx, by, loss, a.today()); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "Reconciled. New slots can go out, "+
		"and `scoutmail slot release` sends one that is still held.")
	return s.Checkpoint(ctx)
}
