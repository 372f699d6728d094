package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/consent"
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
		a.supportAction("optout", "Unsubscribe someone", "--email taro@example.com --note 'asked by phone'", a.supportOptOut),
		a.supportCompanyAction("block", "Keep an employer from someone", a.supportBlock),
		a.supportCompanyAction("unblock", "Lift someone's block of an employer", a.supportUnblock),
		a.supportAction("unsuppress", "Lift someone's bounces and complaints, though never an unsubscribe", "--email taro@example.com", a.supportUnsuppress),
	)
	return command
}

// supportAction returns a subcommand of support, which learns from its flags who acts and for whom.
func (a *app) supportAction(name, short, example string, act func(context.Context, *store.Store, audit.Staff, scout.Subject) error) *cobra.Command {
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

// companyAction is what support does about one company on someone's behalf.
type companyAction func(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject, company string) error

// supportCompanyAction returns a supportAction that also takes --company.
func (a *app) supportCompanyAction(name, short string, act companyAction) *cobra.Command {
	var company string
	command := a.supportAction(name, short, "--candidate c1 --company acme",
		func(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject) error {
			if company = strings.TrimSpace(company); scout.CheckCompanyID(company) != nil {
				return usageError("--company takes the id of one company")
			}
			return act(ctx, db, by, who, company)
		})
	command.Flags().StringVar(&company, "company", "", "the company's id")
	return command
}

func (a *app) supportBlock(
	ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject, company string,
) error {
	if err := db.Consent.SupportBlock(ctx, by, who, company); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "Blocked %s.\n", company)
	unmatched, err := db.Companies.Unmatched(ctx, []string{company})
	if len(unmatched) > 0 {
		fmt.Fprintf(a.stderr, "No company has the id or name %q yet; check its spelling.\n", company)
	}
	return err
}

func (a *app) supportUnblock(
	ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject, company string,
) error {
	err := db.Consent.SupportUnblock(ctx, by, who, company)
	lifted := err == nil
	if !lifted && !errors.Is(err, consent.ErrNotBlocked) {
		return err
	}
	box, err := db.Consent.MailboxOf(ctx, who)
	if err != nil {
		return err
	}
	meanings, err := db.Companies.BlockMeanings(ctx)
	if err != nil {
		return err
	}
	var cause string
	for _, id := range append([]string{company}, meanings[company]...) {
		tree, err := db.Companies.Ancestry(ctx, []string{id})
		if err != nil {
			return err
		}
		cause = cmp.Or(cause, whyBlocked(box, tree.Lineage(id), meanings))
	}
	switch {
	case lifted && cause == "":
		fmt.Fprintf(a.stdout, "Unblocked %s. Its jobs can be mailed after the next match.\n", company)
	case lifted:
		fmt.Fprintf(a.stdout, "Lifted a block, but %s stays blocked: %s.\n", company, cause)
	case cause == "":
		return consent.ErrNotBlocked
	default:
		return fmt.Errorf("nothing was lifted, and %s stays blocked: %s", company, cause)
	}
	return nil
}

// whyBlocked says what keeps the first company of a lineage from a mailbox, or "" if nothing does.
func whyBlocked(box *scout.Mailbox, lineage []string, meanings scout.BlockMeanings) string {
	covers := func(block string) bool {
		return slices.ContainsFunc(lineage, func(id string) bool {
			return id == block || slices.Contains(meanings[block], id)
		})
	}
	for _, member := range box.Current {
		if i := slices.IndexFunc(member.Avoids(), covers); i >= 0 {
			return fmt.Sprintf("the record of candidate %s has %s in company_id or blocked_companies, "+
				"which only the platform can change", member.ID, member.Avoids()[i])
		}
	}
	if i := slices.IndexFunc(box.BlockedCompanies, covers); i >= 0 {
		return fmt.Sprintf("a block of %s covers it, made by them or by someone who shares the address",
			box.BlockedCompanies[i])
	}
	return ""
}

func (a *app) supportUnsuppress(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject) error {
	if err := db.Consent.SupportUnsuppress(ctx, by, who); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "Lifted. Mail resumes after the next match, unless they have also unsubscribed.")
	return nil
}
