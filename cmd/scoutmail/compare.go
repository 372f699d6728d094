package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"scoutmail/internal/explain"
	"scoutmail/internal/importer"
	"scoutmail/internal/scout"
)

type emitDifference = func(explain.Difference) error

// comparer reads the old batch's file, and emits each difference.
type comparer func(context.Context, importer.Source, importer.Options, emitDifference) (*explain.Comparison, error)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare",
		Short: "List how audiences or sends differ from another batch's, with the reasons, as CSV",
		Example: `  scoutmail compare audiences old-audiences.csv > differences.csv
  scoutmail compare sends old-sends.csv`,
	}
	var date, slot string
	sends := a.comparison("sends", "Compare a day's mail, shadow or real, with a file of job_id,candidate_id",
		func(
			ctx context.Context, source importer.Source, options importer.Options, emit emitDifference,
		) (*explain.Comparison, error) {
			day, err := scout.ParseDate(cmp.Or(date, a.today().String()))
			if err != nil {
				return nil, usageError("--date: %v", err)
			}
			return a.compareSends(ctx, source, options, scout.SlotKey{Date: day, Name: slot}, emit)
		})
	sends.Flags().StringVar(&date, "date", "", "the day; rows whose sent_at is another are left out (default: today)")
	sends.Flags().StringVar(&slot, "slot", "", "only this slot (default: all of the day's)")
	audiences := a.comparison("audiences",
		"Compare the latest run with a file of job_id,candidate_id or job_id,matched", a.compareAudiences)
	command.AddCommand(sends, audiences)
	return command
}

func (a *app) comparison(name, short string, compare comparer) *cobra.Command {
	var options importer.Options
	command := &cobra.Command{
		Use:     name + " FILE",
		Short:   short,
		Example: "  scoutmail compare " + name + " old.csv > differences.csv",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The file's dates are in the installation's time zone.
			if _, err := a.openStore(cmd.Context()); err != nil {
				return err
			}
			source, err := a.openList(args[0], &options)
			if err != nil {
				return err
			}
			out, counts := a.newSheet(), map[string]int{}
			if err := out.row("job_id", "candidate_id", "only_in", "reason", "detail"); err != nil {
				return err
			}
			c, err := compare(cmd.Context(), source, options, func(d explain.Difference) error {
				counts[fmt.Sprintf("only in the %s batch: %s", d.OnlyIn, d.Outcome)]++
				return out.row(d.JobID, d.CandidateID, string(d.OnlyIn), string(d.Outcome), d.Detail.String())
			})
			if err == nil {
				err = out.flush()
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Compared %s jobs.\n%12s the same\n", commas(c.Jobs()), commas(c.Same))
			for _, kind := range slices.Sorted(maps.Keys(counts)) {
				fmt.Fprintf(a.stderr, "%12s %s\n", commas(counts[kind]), kind)
			}
			return nil
		},
	}
	declareColumns(command, &options)
	return command
}

func (a *app) compareAudiences(
	ctx context.Context, source importer.Source, options importer.Options, emit emitDifference,
) (*explain.Comparison, error) {
	db, run, err := a.openRun(ctx)
	if err != nil {
		return nil, err
	}
	c, err := a.explainer(db).Compare(ctx, run)
	if err != nil {
		return nil, err
	}
	if err := importer.EachOutcome(ctx, source, options, func(row importer.Outcome) error {
		if row.CandidateID == "" {
			return c.AddSize(row.JobID, row.Matched.V)
		}
		c.AddPair(row.JobID, row.CandidateID)
		return nil
	}); err != nil {
		return nil, err
	}
	if c.Jobs() == 0 {
		return nil, fmt.Errorf("%s has no rows", source.Name)
	}
	return c, c.Audiences(ctx, emit)
}

func (a *app) compareSends(
	ctx context.Context, source importer.Source, options importer.Options, key scout.SlotKey, emit emitDifference,
) (*explain.Comparison, error) {
	db, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	explainer := a.explainer(db)
	day, err := explainer.Day(ctx, key.Date, key.Name)
	if err != nil {
		return nil, err
	}
	c, err := explainer.Compare(ctx, day.Run)
	if err != nil {
		return nil, err
	}
	if err := importer.EachOutcome(ctx, source, options, func(row importer.Outcome) error {
		if row.CandidateID == "" {
			return errors.New("candidate_id: a value is required")
		}
		if row.Day.Or(key.Date) == key.Date {
			c.AddPair(row.JobID, row.CandidateID)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if c.Jobs() == 0 {
		return nil, fmt.Errorf("%s has no rows of %s; name the day with --date", source.Name, key.Date)
	}
	return c, c.Sends(ctx, day, emit)
}
