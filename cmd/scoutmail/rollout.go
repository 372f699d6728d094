package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
)

// change alters who is mailed, and enters that in the audit log.
type change func(ctx context.Context, db *store.Store, by audit.Staff, args []string) error

// changeCommand makes a command apply a change, and then show the limits that are in force.
func (a *app) changeCommand(command *cobra.Command, apply change) *cobra.Command {
	var by audit.Staff
	command.RunE = func(cmd *cobra.Command, args []string) error {
		db, err := a.openStore(cmd.Context())
		if err != nil {
			return err
		}
		if err := a.allowUnchanged(apply(cmd.Context(), db, by, args)); err != nil {
			return err
		}
		r, err := loadRolloutStatus(cmd.Context(), db, a.today(), 0)
		return report(a, false, r, err, a.printRollout)
	}
	declareStaff(command, &by)
	return command
}

func (a *app) rolloutCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rollout",
		Short: "Limit mail to an allowlist, a cohort or a daily cap",
		Long: "Each limit is kept in MySQL, binds every worker at once, and enters the audit log. `status` shows\n" +
			"those in force.",
		Example: `  scoutmail rollout allowlist @example.com
  scoutmail rollout cohort 10%
  scoutmail rollout cap 5000`,
	}
	command.AddCommand(
		a.changeCommand(&cobra.Command{
			Use:     "allowlist ADDRESS|@DOMAIN... | off",
			Short:   "Mail only these addresses and domains",
			Example: "  scoutmail rollout allowlist @example.com hanako@example.org",
			Args:    cobra.MinimumNArgs(1),
		}, setAllowlist),
		a.changeCommand(&cobra.Command{
			Use:     "cohort PERCENT",
			Short:   "Mail only a stable share of addresses; 100% is everyone",
			Example: "  scoutmail rollout cohort 10%",
			Args:    cobra.ExactArgs(1),
		}, setCohortShare),
		a.cohortListCommand(),
		a.changeCommand(&cobra.Command{
			Use:     "cap MAILS|off",
			Short:   "Send at most so many mails a day",
			Example: "  scoutmail rollout cap 5000",
			Args:    cobra.ExactArgs(1),
		}, setDailyCap),
		a.warmUpCommand(),
	)
	return command
}

func isOff(text string) bool {
	return strings.EqualFold(text, "off") || strings.EqualFold(text, "none")
}

func parseLimit(text string) (scout.Opt[int], error) {
	if isOff(text) {
		return scout.Opt[int]{}, nil
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		err = usageError("%q is neither a number of mails nor off", text)
	}
	return scout.Some(int(n)), err
}

func setAllowlist(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
	if len(args) == 1 && isOff(args[0]) {
		return db.Rollout.SetAllowlist(ctx, by, nil)
	}
	list, err := scout.ParseAllowlist(strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " ")))
	if err != nil {
		return usageError("%w", err)
	}
	return db.Rollout.SetAllowlist(ctx, by, list)
}

func setCohortShare(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
	share, err := scout.ParseShare(args[0])
	if err != nil {
		return usageError("%w; for a file, use `scoutmail rollout cohort-list`", err)
	}
	return db.Rollout.SetCohortShare(ctx, by, share)
}

func setDailyCap(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
	limit, err := parseLimit(args[0])
	if err != nil {
		return err
	}
	return db.Rollout.SetDailyCap(ctx, by, limit)
}

func (a *app) warmUpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "warm-up MAILS",
		Short: "Start a daily cap that grows, for a new domain",
		Long: "The cap starts at MAILS. Each day it is the most mails that an earlier day of the warm-up has sent,\n" +
			"plus the growth. `rollout cap` ends the warm-up.",
		Example: "  scoutmail rollout warm-up 500\n  scoutmail rollout warm-up 200 --growth 100%",
		Args:    cobra.ExactArgs(1),
	}
	growthText := command.Flags().String("growth", "50%", "how much the cap grows in a day, up to 100%")
	return a.changeCommand(command, func(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
		first, err := parseLimit(args[0])
		if err != nil || first.V == 0 {
			return usageError("%q is not a number of mails above 0; `rollout cap off` ends a warm-up", args[0])
		}
		growth, err := scout.ParseShare(*growthText)
		if err != nil || growth == 0 {
			return usageError("--growth must be a percentage above 0 and up to 100")
		}
		return db.Rollout.StartWarmUp(ctx, by, first.V, growth)
	})
}

func (a *app) cohortListCommand() *cobra.Command {
	var options importer.Options
	command := &cobra.Command{
		Use:     "cohort-list FILE",
		Short:   "Mail only the candidates in a file's candidate_id column",
		Example: "  scoutmail rollout cohort-list cohort.csv",
		Args:    cobra.ExactArgs(1),
	}
	declareColumns(command, &options)
	return a.changeCommand(command, func(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
		source, err := a.openList(args[0], &options)
		if err != nil {
			return err
		}
		ids, err := importer.ReadCohort(ctx, source, options)
		if err != nil {
			return err
		}
		return db.Rollout.SetCohortList(ctx, by, ids)
	})
}

func exportCohort(ctx context.Context, db *store.Store, out *sheet) error {
	cohort, err := db.Rollout.Cohort(ctx)
	if err == nil {
		err = out.row("candidate_id", "email")
	}
	for i := 0; err == nil && i < len(cohort); i++ {
		err = out.row(cohort[i].CandidateID, cohort[i].Address)
	}
	return err
}
