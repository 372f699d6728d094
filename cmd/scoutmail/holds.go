package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
)

// holdList is some of the holds, newest first, and how many there are in all.
type holdList struct {
	Total int          `json:"total"`
	Holds []scout.Hold `json:"holds"`
}

func readHolds(ctx context.Context, db *store.Store, limit int) (list holdList, err error) {
	list.Holds, list.Total, err = db.Consent.Holds(ctx, limit)
	return list, err
}

func (a *app) holdsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "holds",
		Short:   "List or lift the holds on people whose rows were rejected",
		Long:    "A rejected row may have carried a refusal, so its subject gets no mail until the row is corrected.",
		Example: "  scoutmail holds list\n  scoutmail holds lift --candidate c1 --note 'the row was a mistake'",
	}
	command.AddCommand(a.listHoldsCommand(), a.liftHoldCommand(), a.liftAllHoldsCommand())
	return command
}

func (a *app) listHoldsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "Show every hold and its cause",
		Example: "  scoutmail holds list --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			list, err := readHolds(cmd.Context(), db, math.MaxInt)
			return report(a, asJSON, list, err, a.printHolds)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (a *app) liftHoldCommand() *cobra.Command {
	command := a.supportAction("lift", "Let someone be mailed again without a corrected row", "",
		func(ctx context.Context, db *store.Store, by audit.Staff, who scout.Subject) error {
			if err := db.Consent.LiftHolds(ctx, by, who); err != nil {
				return err
			}
			fmt.Fprintln(a.stdout, "Lifted. If the same row is rejected again, the hold comes back.")
			return nil
		})
	command.Example = "  scoutmail holds lift --candidate c1 --note 'the row was a mistake'"
	return command
}

func (a *app) liftAllHoldsCommand() *cobra.Command {
	var by audit.Staff
	kinds := []scout.HoldKind{scout.HoldCandidate, scout.HoldOptOut, scout.HoldExclusion, scout.HoldUnknown}
	command := &cobra.Command{
		Use: "lift-all KIND", Short: "Lift every hold of one kind, as after importing the wrong file",
		Example: "  scoutmail holds lift-all optouts --note 'that file held no opt-outs'", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			kind := scout.HoldKind(args[0])
			if !slices.Contains(kinds, kind) {
				return usageError("the kinds of hold are %v", kinds)
			}
			db, err := a.openStore(cmd.Context())
			if err == nil {
				err = db.Consent.LiftHoldsOfKind(cmd.Context(), by, kind)
			}
			if err == nil {
				fmt.Fprintln(a.stdout, "Lifted.")
			}
			return err
		},
	}
	declareStaff(command, &by)
	return command
}

func (a *app) printHolds(list holdList) error {
	if list.Total == 0 {
		fmt.Fprintln(a.stdout, "Nobody is held.")
		return nil
	}
	rows := [][]string{{"HELD", "SINCE", "KIND", "CAUSE"}}
	for _, h := range list.Holds {
		since := scout.DateOf(h.At, a.settings.Zone).String()
		rows = append(rows, []string{cmp.Or(h.CandidateID, h.Address), since, string(h.Kind), h.Cause})
	}
	if err := printTable(a.stdout, rows); err != nil {
		return err
	}
	if more := list.Total - len(list.Holds); more > 0 {
		fmt.Fprintf(a.stdout, "`scoutmail holds list` shows %s more.\n", commas(more))
	}
	return nil
}
