package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/starter"
)

// slotFlags name a slot on the command line.
type slotFlags struct {
	name, date string
}

func (f *slotFlags) declare(command *cobra.Command) {
	command.Flags().StringVar(&f.name, "slot", "", "the slot's name, such as morning")
	command.Flags().StringVar(&f.date, "date", "", "the slot's date (default: that of an unfinished slot of the name, or else today)")
	_ = command.MarkFlagRequired("slot")
}

// openSlot connects, and works out which slot is meant. Its name must be in the settings, unless it exists.
func (a *app) openSlot(ctx context.Context, f slotFlags) (s *starter.Starter, key scout.SlotKey, err error) {
	if key.Name = f.name; f.date != "" {
		if key.Date, err = scout.ParseDate(f.date); err != nil {
			return nil, key, usageError("--date: %v", err)
		}
	}
	if s, err = a.openStarter(ctx); err == nil && f.date == "" {
		key, err = s.SlotToJoin(ctx, f.name)
	}
	if err != nil {
		return nil, key, err
	}
	var names []string
	for _, slot := range a.settings.Mail.Slots {
		names = append(names, slot.Name)
	}
	if slices.Contains(names, f.name) {
		return s, key, nil
	}
	if _, err = s.Store.Slot(ctx, key); errors.Is(err, store.ErrNotFound) {
		err = usageError("there is no slot named %q; SCOUTMAIL_SLOTS has %s", f.name, strings.Join(names, ", "))
	}
	return s, key, err
}

func slotArguments(key scout.SlotKey) string {
	return fmt.Sprintf("--slot %s --date %s", key.Name, key.Date)
}

const yesHelp = "confirm the first slot ever to go through your own relay"

func (a *app) mailCommand() *cobra.Command {
	var (
		flags                    slotFlags
		yes, dryRun, fromLastRun bool
		by                       store.Staff
	)
	command := &cobra.Command{
		Use:   "mail --slot NAME",
		Short: "Send a slot's mail, and wait",
		Long: "Mails each candidate their best new jobs, after the day's match, which it runs if there is none. A slot in\n" +
			"progress is joined, and a finished one sends nothing again. Ctrl-C leaves the slot sending.",
		Example: "  scoutmail mail --slot morning\n  scoutmail mail --slot evening --dry-run > evening.csv",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, key, err := a.openSlot(cmd.Context(), flags)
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
	command.Flags().BoolVar(&fromLastRun, "from-last-run", false, "wait for no match, and send from the last complete run")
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, key, err := a.openSlot(cmd.Context(), flags)
			if err != nil {
				return err
			}
			if err := a.match(cmd.Context(), s); err != nil {
				return fmt.Errorf("%w\nThe slot has not been started", err)
			}
			return a.mail(cmd.Context(), s, key, 0, yes)
		},
	}
	command.Flags().StringVar(&flags.name, "slot", "", "the slot's name, such as morning")
	command.Flags().BoolVar(&yes, "yes", false, yesHelp)
	_ = command.MarkFlagRequired("slot")
	return command
}

func (a *app) mail(ctx context.Context, s *starter.Starter, key scout.SlotKey, from scout.RunID, yes bool) error {
	trial, err := s.ShadowTrial(ctx)
	if err != nil {
		return err
	}
	if trial != 0 {
		return a.shadowSlot(ctx, s, trial, key, from)
	}
	began, meter := time.Now(), a.newMeter()
	slot, err := s.Mail(ctx, key, from, yes, meter.show)
	meter.clear()
	if err != nil {
		return detached(ctx, err, "slot", "scoutmail mail "+slotArguments(key), "scoutmail slot cancel "+slotArguments(key))
	}
	if slot.State == scout.SlotAbandoned {
		return fmt.Errorf("slot %s sent nothing: %s", key, slot.Reason)
	}
	tally, err := s.Tally(ctx, slot)
	switch {
	case err != nil:
		return err
	case slot.Brake == scout.HeldFirst:
		return fmt.Errorf("slot %s is held: %s\nTo send it, repeat this command with --yes, or run `%s`", key, slot.Reason, slot.Remedy())
	case slot.Brake != "":
		return fmt.Errorf("slot %s is %s: %s\n%s. To go on, run `%s`", key, slot.Status(), slot.Reason, tally, slot.Remedy())
	case slot.State == scout.SlotCancelled:
		return fmt.Errorf("slot %s was cancelled. %s", key, tally)
	case slot.EndedAt.Before(began):
		fmt.Fprintf(a.stdout, "Slot %s had finished already, so nothing was sent again. %s.\n", key, tally)
	default:
		fmt.Fprintf(a.stdout, "Slot %s is finished. %s.\n", key, tally)
	}
	if tally.Failed+tally.Unknown+tally.Expired > 0 {
		fmt.Fprintf(a.stderr, "`scoutmail slot mails %s` lists the mail that was not sent, and why.\n", slotArguments(key))
	}
	return nil
}

func (a *app) dryRun(ctx context.Context, s *starter.Starter, key scout.SlotKey) error {
	out := &sheet{csv: csv.NewWriter(a.stdout)}
	if err := out.row("date", "slot", "candidate_id", "job_id", "score"); err != nil {
		return err
	}
	slot, err := s.Store.Slot(ctx, key)
	var mails int
	switch {
	case err != nil && !errors.Is(err, store.ErrNotFound):
	case slot != nil && (slot.Run != 0 || slot.State == scout.SlotCancelled):
		mails, err = pendingRows(ctx, s.Store, slot, out)
	default:
		mails, err = a.plannedRows(ctx, s, key, out)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Slot %s would send %s mails. Nothing was sent.\n", key, commas(mails))
	return out.flush()
}

// pendingRows writes what is left of a slot that has its plan.
func pendingRows(ctx context.Context, db *store.Store, slot *scout.Slot, out *sheet) (mails int, err error) {
	deliveries, err := db.Deliveries(ctx, slot)
	if err != nil {
		return 0, err
	}
	for _, mail := range deliveries {
		if mail.State != scout.Pending {
			continue
		}
		mails++
		for i, job := range mail.Jobs {
			if err := out.row(slot.Date.String(), slot.Name, mail.CandidateID, mail.JobIDs[i], job.Score.String()); err != nil {
				return 0, err
			}
		}
	}
	return mails, nil
}

// plannedRows plans a slot, after the day's match, and writes the plan without saving it.
func (a *app) plannedRows(ctx context.Context, s *starter.Starter, key scout.SlotKey, out *sheet) (mails int, err error) {
	run, err := s.Store.PublishedRun(ctx, key.Date)
	if errors.Is(err, store.ErrNotFound) {
		meter := a.newMeter()
		run, err = s.Match(ctx, key.Date, meter.show)
		meter.clear()
	}
	if err != nil {
		return 0, err
	}
	planner := a.planner(s.Store)
	plan, err := planner.Plan(ctx, run)
	if err != nil {
		return 0, err
	}
	if plan.Hold != "" {
		fmt.Fprintf(a.stderr, "The slot would be held: %s.\n", plan.Hold)
	}
	ids, err := s.Store.JobIDs(ctx)
	if err != nil {
		return 0, err
	}
	slices.SortFunc(plan.Mails, func(a, b *scout.PlannedMail) int { return strings.Compare(a.CandidateID, b.CandidateID) })
	for _, mail := range plan.Mails {
		if mail.Barred != "" {
			continue
		}
		mails++
		for _, job := range mail.Jobs {
			if err := out.row(key.Date.String(), key.Name, mail.CandidateID, ids[job.Job], job.Score.String()); err != nil {
				return 0, err
			}
		}
	}
	return mails, nil
}
