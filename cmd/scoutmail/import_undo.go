package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/records"
)

func (a *app) importListCommand() *cobra.Command {
	var (
		asJSON bool
		limit  uint32
	)
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the latest imports of jobs, candidates, companies, fields and labels",
		Example: "  scoutmail import list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			log, err := db.Imports.Latest(cmd.Context(), int(limit))
			return report(a, asJSON, log, err, a.printImports)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	command.Flags().Uint32Var(&limit, "limit", 20, "how many imports to show")
	return command
}

func (a *app) printImports(log []imports.Import) error {
	if len(log) == 0 {
		fmt.Fprintln(a.stdout, "No import of jobs, candidates, companies, fields or labels is on record.")
		return nil
	}
	rows := [][]string{{"IMPORT", "STARTED", "KIND", "SOURCE", "STATE", "ADDED", "UPDATED", "RETIRED", "WITHHELD"}}
	for _, entry := range log {
		note := entry.Doubts
		if note != "" && entry.State == imports.Done {
			note = "forced: " + note
		}
		if entry.Pruned && entry.State != imports.Undone {
			note = "(too old to undo) " + note
		}
		rows = append(rows, []string{
			fmt.Sprint(entry.ID), a.stamp(entry.StartedAt), entry.Kind, entry.Source, string(entry.State),
			commas(entry.Added), commas(entry.Updated), commas(entry.Retired), commas(entry.Withheld), note,
		})
	}
	return printTable(a.stdout, rows)
}

func (a *app) importUndoCommand() *cobra.Command {
	var order records.Undo
	command := &cobra.Command{
		Use:   "undo IMPORT",
		Short: "Give records the values that they had before an import",
		Long: "Gives records the values that they had before an import, which `import list` numbers. Undo the later\n" +
			"imports of its kind first. Opt-outs, blocks and exclusions stay. If it is interrupted, repeat it.",
		Example: "  scoutmail import undo 41 --note 'the export lost a join'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if order.Import, err = strconv.ParseInt(args[0], 10, 64); err != nil {
				return usageError("%q is not the number of an import; `scoutmail import list` shows them", args[0])
			}
			return a.undoImport(cmd.Context(), order)
		},
	}
	command.Flags().BoolVar(&order.DropRefusals, "drop-refusals", false,
		"also take back the refusals that the import carried, or the rules that need its fields or labels")
	declareStaff(command, &order.By)
	return command
}

func (a *app) undoImport(ctx context.Context, order records.Undo) error {
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	done, err := db.Records.UndoImport(ctx, order)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "Import %d is undone: %s restored, %s retired.\n",
		order.Import, commas(done.Restored), commas(done.Retired))
	if done.Refusals > 0 && order.DropRefusals {
		fmt.Fprintf(a.stdout, "Records that lost a refusal which it carried: %s.\n", commas(done.Refusals))
	} else if done.Refusals > 0 {
		fmt.Fprintf(a.stdout, "Records that keep a refusal which it carried: %s. --drop-refusals takes those back.\n",
			commas(done.Refusals))
	}
	if done.Restored+done.Retired > 0 {
		fmt.Fprintln(a.stdout, "Run `scoutmail match` if a match has read the import.")
	}
	return nil
}
