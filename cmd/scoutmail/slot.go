package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/starter"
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
		Use: name + " --slot NAME", Short: short, Example: "  scoutmail slot " + name + " --slot morning", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, key, err := a.openSlot(cmd.Context(), flags)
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

func (a *app) slotMailsCommand() *cobra.Command {
	var (
		flags slotFlags
		names []string
	)
	command := &cobra.Command{
		Use:     "mails --slot NAME",
		Short:   "List a slot's mail that was not sent, with the reasons, as CSV",
		Example: "  scoutmail slot mails --slot morning\n  scoutmail slot mails --slot morning --state suppressed",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			states, err := parseStates(names, scout.Pending, scout.Sent, scout.Suppressed, scout.Failed, scout.Expired,
				scout.Unknown, scout.Cancelled)
			if err != nil {
				return err
			}
			s, key, err := a.openSlot(cmd.Context(), flags)
			if err != nil {
				return err
			}
			return a.listMails(cmd.Context(), s.Store, key, states)
		},
	}
	flags.declare(command)
	command.Flags().StringSliceVar(&names, "state", []string{"failed", "unknown", "expired"}, "the states to list")
	return command
}

func (a *app) listMails(ctx context.Context, db *store.Store, key scout.SlotKey, states []scout.DeliveryState) error {
	slot, err := db.Ledger.Slot(ctx, key)
	if err != nil {
		return err
	}
	mails, err := db.Ledger.Deliveries(ctx, slot)
	if err != nil {
		return err
	}
	out := a.newSheet()
	if err := out.row("candidate_id", "state", "reason", "attempts", "changed_at", "job_ids", "message_id"); err != nil {
		return err
	}
	for _, mail := range mails {
		if !slices.Contains(states, mail.State) && !slices.Contains(states, slot.OperatorState(mail.State)) {
			continue
		}
		if err := out.row(mail.CandidateID, string(mail.State), mail.Reason.String(), strconv.Itoa(mail.Attempts),
			mail.ChangedAt.In(a.settings.Zone).Format(time.RFC3339), strings.Join(mail.JobIDs, "|"),
			slot.MessageID(mail.Candidate, scout.Domain(a.settings.Mail.SenderEmail))); err != nil {
			return err
		}
	}
	return out.flush()
}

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
		Long: "Makes the mail pending again, and gives the slot a new period of validity. Every rule is checked anew, so no\n" +
			"pair that a later slot has sent is repeated. An unknown mail may have arrived: redriving it may send\n" +
			"a second copy. A hold that was never released comes back.\n" +
			"Cancelled mail is redriven only with --candidate or --state cancelled.",
		Example: "  scoutmail slot redrive --slot morning\n  scoutmail slot redrive --slot morning --date 2026-04-01 --state unknown --candidate c7",
		Args:    cobra.NoArgs,
		PreRunE: refuseSlotSettings,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			states, err := parseStates(names, scout.Failed, scout.Expired, scout.Unknown, scout.Cancelled)
			if err != nil {
				return err
			}
			s, key, err := a.openSlot(ctx, flags)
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
			if fmt.Fprintf(a.stdout, "Redriving %s %s mails of slot %s.\n", commas(mails), strings.Join(names, " or "), key); mails == 0 {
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
