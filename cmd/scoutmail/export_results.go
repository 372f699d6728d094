package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"scoutmail/internal/store"
	"scoutmail/internal/store/results"
)

type resultsFlags struct {
	by, from, to, company string
	allColumns            bool
}

func (a *app) exportResultsCommand() *cobra.Command {
	var f resultsFlags
	write := func(ctx context.Context, db *store.Store, out *sheet) error {
		return a.exportResults(ctx, db, &f, out)
	}
	command := a.storeExport("results", "Scouts, and the clicks, replies and applications that they led to", write)
	command.Example = "  scoutmail export results --by job > results.csv\n" +
		"  scoutmail export results --by day --company acme --from 2026-04-01 --to 2026-04-30 --all-columns"
	flags := command.Flags()
	flags.StringVar(&f.by, "by", string(results.ByDay),
		fmt.Sprintf("a row for each `KEY`, one of %v", results.Dimensions))
	flags.StringVar(&f.from, "from", "", "only mail of this `DATE` or later")
	flags.StringVar(&f.to, "to", "", "only mail of this `DATE` or earlier")
	flags.StringVar(&f.company, "company", "", "only the scouts of the company with this `ID`")
	flags.BoolVar(&f.allColumns, "all-columns", false, "add dismissals, mails, unsubscribes, bounces and complaints")
	return command
}

func (f *resultsFlags) query() (results.Query, error) {
	if !slices.Contains(results.Dimensions, results.Dimension(f.by)) {
		return results.Query{}, usageError("--by must be one of %v", results.Dimensions)
	}
	q, err := results.ParseQuery(f.from, f.to, f.company)
	if err != nil {
		return q, usageError("--from and --to: %v", err)
	}
	return q, nil
}

func (a *app) exportResults(ctx context.Context, db *store.Store, f *resultsFlags, out *sheet) error {
	q, err := f.query()
	if err != nil {
		return err
	}
	if q.Trial, err = db.Ledger.ShadowTrial(ctx); err != nil {
		return err
	}
	if err := db.Results.Update(ctx); err != nil {
		return err
	}
	report, err := db.Results.Report(ctx, q)
	if err != nil {
		return err
	}
	table, err := report.Table(ctx, results.Dimension(f.by), f.allColumns)
	for i := 0; err == nil && i < len(table); i++ {
		err = out.row(table[i]...)
	}
	if err != nil {
		return err
	}
	if q.Trial != 0 {
		fmt.Fprintln(a.stderr, "These are the results of the shadow trial's mail, which was not sent.")
	}
	if report.HasInvented() {
		fmt.Fprintln(a.stderr, "The results of the days before the demo began are invented.")
	}
	if q.Company != "" {
		if len(report.Days) == 0 {
			fmt.Fprintf(a.stderr, "The company %q has no scouts on these days.\n", q.Company)
		}
		return nil
	}
	unmatched, err := db.Results.Unmatched(ctx, q)
	a.noteUnmatched(unmatched)
	return err
}

func (a *app) noteUnmatched(outcomes int) {
	count := commas(outcomes)
	if outcomes == results.MostUnmatched {
		count += " or more"
	}
	if outcomes > 0 {
		fmt.Fprintf(a.stderr, "Outcomes of these days that belong to no sent mail, and so are in no total: %s\n", count)
	}
}
