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
