package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
)

func (a *app) employerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "employer",
		Short:   "Stop an employer at once, or give it a daily quota",
		Long:    "Each order binds slots in progress too, and enters the audit log. `status` shows those in force.",
		Example: "  scoutmail employer stop acme --note 'under review'\n  scoutmail employer quota acme 500",
	}
	command.AddCommand(
		a.changeCommand(&cobra.Command{
			Use:     "stop COMPANY",
			Short:   "Keep a company's jobs, and its subsidiaries', out of all mail",
			Example: "  scoutmail employer stop acme",
			Args:    cobra.ExactArgs(1),
		}, setEmployerStopped(true)),
		a.changeCommand(&cobra.Command{
			Use:     "resume COMPANY",
			Short:   "Lift a company's stop",
			Example: "  scoutmail employer resume acme",
			Args:    cobra.ExactArgs(1),
		}, setEmployerStopped(false)),
		a.changeCommand(&cobra.Command{
			Use:     "quota COMPANY MAILS|off",
			Short:   "Limit the mails a day that carry a company's jobs",
			Example: "  scoutmail employer quota acme 500",
			Args:    cobra.ExactArgs(2),
		}, setEmployerQuota),
	)
	return command
}

func setEmployerStopped(stopped bool) change {
	return func(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
		company, err := knownCompany(ctx, db, args[0])
		if err != nil {
			return err
		}
		return db.Rollout.SetEmployerStopped(ctx, by, company, stopped)
	}
}

func setEmployerQuota(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
	limit, err := parseLimit(args[1])
	if err != nil {
		return err
	}
	company, err := knownCompany(ctx, db, args[0])
	if err != nil {
		return err
	}
	return db.Rollout.SetEmployerQuota(ctx, by, company, limit)
}

// knownCompany refuses a misspelt id, which would look like a stop and stop nothing.
func knownCompany(ctx context.Context, db *store.Store, id string) (string, error) {
	id = strings.TrimSpace(id)
	r, err := db.Rollout.Rollout(ctx)
	if err != nil {
		return "", err
	}
	known, err := db.Companies.Knows(ctx, id)
	if _, limited := r.Employers[id]; err == nil && (id == "" || !known && !limited) {
		err = fmt.Errorf("no job or company group has the company id %q", id)
	}
	return id, err
}
