package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/config"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/starter"
)

const yesHelp = "confirm the first slot ever to go through your own relay"

func (a *app) mailCommand() *cobra.Command {
	var (
		flags                    slotFlags
		yes, dryRun, fromLastRun bool
		by                       audit.Staff
	)
	command := &cobra.Command{
		Use:   "mail --slot NAME",
		Short: "Send a slot's mail, and wait",
		Long: `Mails each candidate who is due their best new jobs. It matches first if the day has no run, or if
the input has changed since. A slot in progress is joined, and a finished one sends nothing again.
Ctrl-C leaves the slot sending.`,
		Example: "  scoutmail mail --slot morning\n  scoutmail mail --slot evening --dry-run > evening.csv",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if dryRun {
				// It plans here, by its own flags. But a match that it runs is real, and slots would send from it.
				a.overrides.Refuses = config.IsFrozenByRun
				return nil
			}
			return a.refuseSlotSettings(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, key, err := a.openSlot(cmd.Context(), flags, a.openStarter)
			if err == nil && !dryRun {
				err = a.maySend(cmd, s, key)
			}
			switch {
			case err != nil:
				return err
			case dryRun:
				return a.dryRun(cmd.Context(), s, key)
			case fromLastRun:
				return a.mailFromLastRun(cmd.Context(), s, by, key, yes)
			}
			return a.mail(cmd.Context(), s, key, 0, yes)
		},
	}
	flags.declare(command)
	command.Flags().BoolVar(&yes, "yes", false, yesHelp)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "write what would be sent as CSV, and send nothing")
	command.Flags().BoolVar(&fromLastRun, "from-last-run", false,
		"wait for no match, and send from the last complete run")
	command.MarkFlagsMutuallyExclusive("dry-run", "from-last-run")
	declareStaff(command, &by)
	return command
}

func (a *app) runCommand() *cobra.Command {
	var (
		flags slotFlags
		yes   bool
	)
	command := &cobra.Command{
		Use:     "run --slot NAME",
		Short:   "Run a fresh match, then send a slot's mail",
		Example: "  scoutmail run --slot morning",
		Args:    cobra.NoArgs,
		PreRunE: a.refuseSlotSettings,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Unlike mail, it starts a match with settings of its own.
			a.overrides.PreferOwn = config.IsOfMatching
			a.overrides.Refuses = func(key string) bool { return onlyWorkersRead(key) && !config.IsOfMatching(key) }
			s, key, err := a.openSlot(cmd.Context(), flags, a.openStarter)
			if err != nil {
				return err
			}
			match := func(ctx context.Context) error { return a.match(ctx, s) }
			fallback, err := a.matchForSlot(cmd.Context(), s, key.Date, match)
			if err != nil {
				return fmt.Errorf("%w\nThe slot has not been started", err)
			}
			if err := a.maySend(cmd, s, key); err != nil {
				return err
			}
			return a.mail(cmd.Context(), s, key, fallback, yes)
		},
	}
	command.Flags().StringVar(&flags.name, "slot", "", "the slot's name, such as morning")
	command.Flags().BoolVar(&yes, "yes", false, yesHelp)
	_ = command.MarkFlagRequired("slot")
	return command
}

// onlyWorkersRead reports a setting that a command which starts a slot does not use itself.
func onlyWorkersRead(key string) bool {
	return !slices.Contains([]string{"time_zone", "slots", "quiet_hours", "blackout_dates", "rematch_wait"}, key)
}

// refuseSlotSettings refuses flags for the settings that shape a slot, since only workers read them.
func (a *app) refuseSlotSettings(cmd *cobra.Command, args []string) error {
	a.overrides.Refuses = onlyWorkersRead
	return refuseWorkersFlags(
		"jobs-per-mail", "min-score", "spread-exposure", "hold-factor", "send-rate", "slot-validity", "pacing",
	)(cmd, args)
}

// maySend checks the quiet hours and blackout dates before a slot is started.
func (a *app) maySend(cmd *cobra.Command, s *starter.Starter, key scout.SlotKey) error {
	calendar := a.settings.Calendar()
	barred := cmp.Or(calendar.BarsDate(key.Date), calendar.Bars(time.Now()))
	if !barred.Given() {
		return nil
	}
	// Neither a shadow slot nor a finished one sends anything.
	if trial, err := s.ShadowTrial(cmd.Context()); err != nil || trial != 0 {
		return err
	}
	slot, err := s.Store.Ledger.Slot(cmd.Context(), key)
	if err == nil && slot.State == scout.SlotFinished && cmd.Name() != "redrive" {
		return nil
	}
	return fmt.Errorf("slot %s cannot send now: %s", key, barred)
}

func (a *app) mail(ctx context.Context, s *starter.Starter, key scout.SlotKey, from scout.RunID, yes bool) error {
	trial, err := s.ShadowTrial(ctx)
	if err != nil {
		return err
	}
	if trial != 0 {
		return a.shadowSlot(ctx, s, trial, key, from)
	}
	began := time.Now()
	slot, err := a.awaitSlot(ctx, s, key, from, yes)
	if err != nil {
		return err
	}
	return a.reportSlot(ctx, s, slot, began)
}

func (a *app) awaitSlot(
	ctx context.Context, s *starter.Starter, key scout.SlotKey, from scout.RunID, yes bool,
) (*scout.Slot, error) {
	meter := a.newMeter()
	slot, err := s.Mail(ctx, key, from, yes, meter.show)
	meter.clear()
	if err != nil {
		arguments := slotArguments(key)
		return nil, detached(ctx, err, "slot", "scoutmail mail "+arguments, "scoutmail slot cancel "+arguments)
	}
	return slot, nil
}

// reportSlot says how a slot stands to a command that has waited since began. It fails unless the slot has finished.
func (a *app) reportSlot(ctx context.Context, s *starter.Starter, slot *scout.Slot, began time.Time) error {
	key := slot.SlotKey
	if slot.State == scout.SlotAbandoned {
		return fmt.Errorf("slot %s sent nothing: %s", key, slot.Reason)
	}
	tally, err := s.Tally(ctx, slot)
	switch {
	case err != nil:
		return err
	case slot.Brake == scout.HeldFirst:
		return fmt.Errorf("slot %s is held: %s\nTo send it, run `scoutmail mail %s --yes`, or `%s`",
			key, slot.Reason, slotArguments(key), slot.Remedy())
	case slot.Brake != "":
		return fmt.Errorf("slot %s is %s: %s\n%s. To go on, run `%s`",
			key, slot.Status(), slot.Reason, tally, slot.Remedy())
	case slot.State == scout.SlotCancelled:
		return fmt.Errorf("slot %s was cancelled. %s", key, tally)
	case slot.EndedAt.Before(began):
		fmt.Fprintf(a.stdout, "Slot %s had finished already, so nothing was sent again. %s.\n", key, tally)
	default:
		fmt.Fprintf(a.stdout, "Slot %s is finished. %s.\n", key, tally)
	}
	printNotDue(a.stdout, slot.NotDue)
	if tally.Failed+tally.Unknown+tally.Expired > 0 {
		fmt.Fprintf(a.stderr, "`scoutmail slot mails %s` lists the mail that was not sent, and why.\n",
			slotArguments(key))
	}
	return nil
}

func (a *app) mailFromLastRun(
	ctx context.Context, s *starter.Starter, by audit.Staff, key scout.SlotKey, yes bool,
) error {
	if slot, err := s.Store.Ledger.Slot(ctx, key); err == nil && slot.Run != 0 {
		fmt.Fprintf(a.stderr, "Slot %s has its plan already, from run %d.\n", key, slot.Run)
		return a.mail(ctx, s, key, 0, yes)
	}
	run, err := s.LastRun(ctx, by, key)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Using run %s.\n", runName(run))
	return a.mail(ctx, s, key, run.ID, yes)
}

// printNotDue counts the candidates whom a plan left for a later slot, if there are any.
func printNotDue(out io.Writer, candidates int) {
	if candidates > 0 {
		fmt.Fprintf(out, "Not due: %s. They wait for a later slot.\n", commas(candidates))
	}
}
