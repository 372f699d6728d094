package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
)

func (a *app) supportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "support",
		Short:   "Look up what was sent, and act on a candidate's behalf",
		Long:    "Each action names a candidate or an address, and enters the audit log: see `scoutmail export audit`.",
		Example: "  scoutmail support optout --email taro@example.com --note 'asked by phone'",
	}
	command.AddCommand(
		a.supportLookupCommand(),
		a.supportAction("optout", "Unsubscribe someone",
			"--email taro@example.com --note 'asked by phone'", a.supportOptOut),
		a.supportCompanyAction("block", "Keep an employer from someone", a.supportBlock),
		a.supportCompanyAction("unblock", "Lift someone's block of an employer", a.supportUnblock),
		a.supportFrequencyCommand(),
		a.supportPauseCommand(),
		a.supportAction("resume", "End someone's pause", "--candidate c1", a.supportResume),
		a.supportAction("unsuppress", "Lift someone's bounces and complaints, though never an unsubscribe",
			"--email taro@example.com", a.supportUnsuppress),
	)
	return command
}

// supportAction returns a subcommand of support, which learns from its flags who acts and for whom.
func (a *app) supportAction(
	name, short, example string, act func(context.Context, *store.Store, audit.Staff, scout.Subject) error,
) *cobra.Command {
	var (
		by                 audit.Staff
		candidateID, email string
	)
	command := &cobra.Command{
		Use: name, Short: short, Example: "  scoutmail support " + name + " " + example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			address, err := scout.ParseEmail(email)
			who := scout.Subject{Address: scout.Address(address)}
			if err != nil && !cmd.Flags().Changed("candidate") {
				return usageError("--email: %w", err)
			}
			db, err := a.openStore(cmd.Context())
			if err == nil && cmd.Flags().Changed("candidate") {
				who, err = db.Records.SubjectOf(cmd.Context(), strings.TrimSpace(candidateID))
			}
			if err != nil {
				return err
			}
			return act(cmd.Context(), db, by, who)
		},
	}
	command.Flags().StringVar(&candidateID, "candidate", "", "the candidate's id")
	command.Flags().StringVar(&email, "email", "", "the address")
	declareStaff(command, &by)
	command.MarkFlagsOneRequired("candidate", "email")
	command.MarkFlagsMutuallyExclusive("candidate", "email")
	return command
}

func (a *app) supportOptOut(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject) error {
	if err := db.Consent.SupportOptOut(ctx, by, who); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "Unsubscribed. Only later consent lifts this.")
	box, err := db.Consent.MailboxOf(ctx, who)
	if err == nil && len(box.Members) == 0 {
		fmt.Fprintln(a.stderr, "No candidate has this address yet; check its spelling.")
	}
	return err
}

func (a *app) supportUnsuppress(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject) error {
	if err := db.Consent.SupportUnsuppress(ctx, by, who); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "Lifted. Mail resumes after the next match, unless they have also unsubscribed.")
	return nil
}
