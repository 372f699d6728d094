package main

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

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
				scout.Unknown, scout.Bounced, scout.Cancelled)
			if err != nil {
				return err
			}
			s, key, err := a.openSlot(cmd.Context(), flags, a.openLazyStarter)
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
	err = out.row("candidate_id", "state", "reason", "attempts", "changed_at", "job_ids", "message_id")
	if err != nil {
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
