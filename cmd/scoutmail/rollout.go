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

// order returns a subcommand that changes who is mailed, for the audit log too, and then shows how things stand.
func (a *app) order(parent, use, short, example string, args cobra.PositionalArgs,
	act func(context.Context, *store.Store, audit.Staff, []string) error,
) *cobra.Command {
	var by audit.Staff
	name, _, _ := strings.Cut(use, " ")
	command := &cobra.Command{
		Use: use, Short: short, Example: strings.TrimRight("  scoutmail "+parent+" "+name+" "+example, " "), Args: args,
		RunE: func(cmd *cobra.Command, args []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			if err := act(cmd.Context(), db, by, args); err != nil {
				return err
			}
			r, err := loadRolloutStatus(cmd.Context(), db, 0)
			return report(a, false, r, err, a.printRollout)
		},
	}
	declareStaff(command, &by)
	return command
}

func (a *app) rolloutCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "rollout",
		Short:   "Limit mail to an allowlist, a cohort or a daily cap",
		Long:    "Each limit is kept in MySQL, binds every worker at once, and enters the audit log. `status` shows those in force.",
		Example: "  scoutmail rollout allowlist @example.com\n  scoutmail rollout cohort 10%\n  scoutmail rollout cap 5000",
	}
	command.AddCommand(
		a.order("rollout", "allowlist ADDRESS|@DOMAIN... | off", "Mail only these addresses and domains", "@example.com hanako@example.org",
			cobra.MinimumNArgs(1), setAllowlist),
		a.order("rollout", "cohort PERCENT", "Mail only a stable share of addresses; 100% is everyone", "10%", cobra.ExactArgs(1),
			func(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
				share, err := scout.ParseShare(args[0])
				if err != nil {
					return usageError("%w; for a file, use `scoutmail rollout cohort-list`", err)
				}
				return db.Rollout.SetCohortShare(ctx, by, share)
			}),
		a.cohortListCommand(),
		a.order("rollout", "cap MAILS|off", "Send at most so many mails a day", "5000", cobra.ExactArgs(1),
			func(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
				limit, err := parseLimit(args[0])
				if err != nil {
					return err
				}
				return db.Rollout.SetDailyCap(ctx, by, limit)
			}),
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

func (a *app) cohortListCommand() *cobra.Command {
	var options importer.Options
	command := a.order("rollout", "cohort-list FILE", "Mail only the candidates in a file's candidate_id column", "cohort.csv", cobra.ExactArgs(1),
		func(ctx context.Context, db *store.Store, by audit.Staff, args []string) error {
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
	declareColumns(command, &options)
	return command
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
