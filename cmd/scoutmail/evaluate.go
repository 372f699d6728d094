package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"scoutmail/internal/config"
	"scoutmail/internal/evaluation"
	"scoutmail/internal/importer/table"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/scout"
)

const maxComparisons = 8

type evaluateFlags struct {
	table.Options
	compare []string
	json    bool
}

func (a *app) evaluateCommand() *cobra.Command {
	var f evaluateFlags
	command := &cobra.Command{
		Use:   "evaluate FILE",
		Short: "Score the latest run against labelled pairs or past replies, and compare weights",
		Long: "Score the latest run against labelled pairs or past replies, and compare weights.\n\n" +
			"FILE has candidate_id, job_id and perhaps grade, in any format that import reads; - is standard input.\n" +
			"The run's weights come first, then those of the settings if they differ, then each --compare.",
		Example: "  scoutmail evaluate replies.csv\n  scoutmail evaluate labels.jsonl --compare title=40,resume=10 --json",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.evaluate(cmd.Context(), args[0], &f) },
	}
	flags := command.Flags()
	flags.StringArrayVar(&f.compare, "compare", nil, "also rank with these `PART=WEIGHT,...` in place of the run's (repeatable)")
	flags.StringVar(&f.Encoding, "encoding", "", "encoding of a file that is not UTF-8 and has no byte-order mark, such as shift_jis")
	flags.StringVar(&f.Sheet, "sheet", "", "sheet of a workbook in which several fit")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	return command
}

func (a *app) evaluate(ctx context.Context, path string, f *evaluateFlags) error {
	if len(f.compare) > maxComparisons {
		return usageError("--compare may be given %d times", maxComparisons)
	}
	labels, err := a.readLabels(path, f.Options)
	if err != nil {
		return err
	}
	if len(labels.Unused) > 0 {
		fmt.Fprintf(a.stderr, "Unused columns: %q\n", labels.Unused)
	}
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	run, err := currentRun(ctx, db)
	if err != nil {
		return err
	}
	weights, titles := []scout.Weights{run.Settings.Weights}, []string{"run"}
	if current := a.settings.Match.Weights; !slices.Contains(weights, current) {
		weights, titles = append(weights, current), append(titles, "settings")
	}
	for n, changes := range f.compare {
		changed, err := config.Reweigh(run.Settings.Weights, changes)
		if err != nil {
			return usageError("--compare: %v", err)
		}
		weights, titles = append(weights, changed), append(titles, fmt.Sprint("compare ", n+1))
	}
	replay, err := pipeline.New(db, nil).Replay(ctx, run)
	if err != nil {
		return err
	}
	report, err := evaluation.Evaluate(ctx, replay, labels, weights, a.settings.Mail.JobsPerMail)
	if err != nil {
		return err
	}
	if f.json {
		return writeJSON(a.stdout, struct {
			Run scout.RunID `json:"run"`
			*evaluation.Report
		}{run.ID, report})
	}
	return printEvaluation(a.stdout, run, report, titles)
}

func (a *app) readLabels(path string, options table.Options) (*evaluation.Labels, error) {
	input := a.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	labels, err := evaluation.ReadLabels(input, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return labels, nil
}

func printEvaluation(stdout io.Writer, run *scout.Run, r *evaluation.Report, titles []string) error {
	fmt.Fprintf(stdout, "Run %d of %s. Relevant pairs: %s, of %s candidates and %s jobs.\n",
		run.ID, run.Date, commas(r.Relevant), commas(r.Candidates), commas(r.Jobs))
	if r.Ineligible > 0 {
		fmt.Fprintf(stdout, "Not eligible, and so counted as missed: %s.\n", commas(r.Ineligible))
	}
	if r.Unknown > 0 {
		fmt.Fprintf(stdout, "Left out, because the run has no such candidate or open job: %s more.\n", commas(r.Unknown))
	}
	out := newTable(stdout)
	row := func(name string, cell func(n int) string) {
		fmt.Fprint(out, name)
		for n := range r.Trials {
			fmt.Fprint(out, "\t", cell(n))
		}
		fmt.Fprintln(out)
	}
	row("\n", func(n int) string { return titles[n] })
	for i, w := range config.NamedWeights(run.Settings.Weights) {
		row("Weight of "+w.Part, func(n int) string { return fmt.Sprint(config.NamedWeights(r.Trials[n].Weights)[i].Value) })
	}
	metrics := func(per string, of func(n int) evaluation.Metrics) {
		row("MAP per "+per, func(n int) string { return fmt.Sprintf("%.4f", of(n).MAP) })
		row("nDCG per "+per, func(n int) string { return fmt.Sprintf("%.4f", of(n).NDCG) })
		row(fmt.Sprintf("Recall at %d per %s", r.MailSize, per), func(n int) string { return fmt.Sprintf("%.4f", of(n).Recall) })
	}
	metrics("candidate", func(n int) evaluation.Metrics { return r.Trials[n].PerCandidate })
	metrics("job", func(n int) evaluation.Metrics { return r.Trials[n].PerJob })
	return out.Flush()
}
