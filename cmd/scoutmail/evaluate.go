package main

import (
	"context"
	"fmt"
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

// evaluated is what the evaluate command shows.
type evaluated struct {
	Run scout.RunID `json:"run"`
	*evaluation.Report
	date scout.Date
	// titles name the trials.
	titles []string
}

func (a *app) evaluateCommand() *cobra.Command {
	var f evaluateFlags
	command := &cobra.Command{
		Use:   "evaluate FILE",
		Short: "Score the latest run against labelled pairs or past replies, and compare weights",
		Long: "Score the latest run against labelled pairs or past replies, and compare weights.\n\n" +
			"FILE has candidate_id, job_id and perhaps grade, in any format that import reads; - is standard input.\n" +
			"The run's weights come first, then those of the settings if they differ, then each --compare.",
		Example: `  scoutmail evaluate replies.csv
  scoutmail evaluate labels.jsonl --compare title=40,resume=10 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.evaluate(cmd.Context(), args[0], &f) },
	}
	flags := command.Flags()
	flags.StringArrayVar(&f.compare, "compare", nil,
		"also rank with these `PART=WEIGHT,...` in place of the run's (repeatable)")
	flags.BoolVar(&f.json, "json", false, "write JSON")
	declareFormat(command, &f.Encoding, &f.Sheet, &f.Escapes)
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
	db, run, err := a.openRun(ctx)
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
	result := evaluated{Run: run.ID, date: run.Date, titles: titles}
	result.Report, err = evaluation.Evaluate(ctx, replay, labels, weights, a.settings.Mail.JobsPerMail)
	return report(a, f.json, result, err, a.printEvaluation)
}

func (a *app) readLabels(path string, options table.Options) (*evaluation.Labels, error) {
	name, input, err := a.openInput(path)
	if err != nil {
		return nil, err
	}
	labels, err := evaluation.ReadLabels(input, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return labels, nil
}

func (a *app) printEvaluation(r evaluated) error {
	fmt.Fprintf(a.stdout, "Run %d of %s. Relevant pairs: %s, of %s candidates and %s jobs.\n",
		r.Run, r.date, commas(r.Relevant), commas(r.Candidates), commas(r.Jobs))
	if r.Ineligible > 0 {
		fmt.Fprintf(a.stdout, "Not eligible, and so counted as missed: %s.\n", commas(r.Ineligible))
	}
	if r.Unknown > 0 {
		fmt.Fprintf(a.stdout, "Left out, because the run has no such candidate or open job: %s more.\n",
			commas(r.Unknown))
	}
	fmt.Fprintln(a.stdout)
	rows := [][]string{append([]string{""}, r.titles...)}
	row := func(name string, cell func(n int) string) {
		cells := []string{name}
		for n := range r.Trials {
			cells = append(cells, cell(n))
		}
		rows = append(rows, cells)
	}
	for i, w := range config.NamedWeights(r.Trials[0].Weights) {
		row("Weight of "+w.Part, func(n int) string {
			return fmt.Sprint(config.NamedWeights(r.Trials[n].Weights)[i].Value)
		})
	}
	metrics := func(per string, of func(n int) evaluation.Metrics) {
		row("MAP per "+per, func(n int) string { return fmt.Sprintf("%.4f", of(n).MAP) })
		row("nDCG per "+per, func(n int) string { return fmt.Sprintf("%.4f", of(n).NDCG) })
		recall := fmt.Sprintf("Recall at %d per %s", r.MailSize, per)
		row(recall, func(n int) string { return fmt.Sprintf("%.4f", of(n).Recall) })
	}
	metrics("candidate", func(n int) evaluation.Metrics { return r.Trials[n].PerCandidate })
	metrics("job", func(n int) evaluation.Metrics { return r.Trials[n].PerJob })
	return printTable(a.stdout, rows)
}
