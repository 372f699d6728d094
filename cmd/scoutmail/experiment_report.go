package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/experiment"
)

func (a *app) experimentReportCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "report NAME",
		Short:   "Compare an experiment's arms",
		Example: "  scoutmail experiment report five-jobs --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			e, err := db.Experiments.Named(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			r, err := experiment.Load(cmd.Context(), db, e)
			return report(a, asJSON, r, err, a.printExperiment)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (a *app) experimentListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the experiments, the latest first",
		Example: "  scoutmail experiment list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			all, err := db.Experiments.List(cmd.Context())
			summaries := make([]experiment.Summary, len(all))
			for i, e := range all {
				summaries[i] = experiment.Summarise(e)
			}
			return report(a, asJSON, summaries, err, a.printExperiments)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func treatmentText(e experiment.Summary) string {
	return cmp.Or(oneLine(strings.Join(e.Settings, ", ")), "no change")
}

func experimentLine(e experiment.Summary) string {
	return fmt.Sprintf("Experiment %s: %s for %s of addresses.", e.Name, treatmentText(e), e.Share)
}

// experimentDates returns the day of an experiment's start, and that of its stop or "running".
func (a *app) experimentDates(e experiment.Summary) (started, stopped string) {
	stopped = "running"
	if !e.StoppedAt.IsZero() {
		stopped = "stopped " + e.StoppedAt.In(a.settings.Zone).Format(time.DateOnly)
	}
	return e.StartedAt.In(a.settings.Zone).Format(time.DateOnly), stopped
}

func (a *app) printExperiments(all []experiment.Summary) error {
	if len(all) == 0 {
		_, err := fmt.Fprintln(a.stdout, "There are no experiments.")
		return err
	}
	rows := [][]string{{"NAME", "STARTED", "STATE", "SHARE", "TREATMENT"}}
	for _, e := range all {
		started, state := a.experimentDates(e)
		rows = append(rows, []string{e.Name, started, state, e.Share, treatmentText(e)})
	}
	return printTable(a.stdout, rows)
}

func (a *app) printExperiment(r experiment.Report) error {
	started, state := a.experimentDates(r.Summary)
	if r.Final {
		state += ", final"
	}
	if r.Invented {
		state += ", invented by the demo"
	}
	fmt.Fprintln(a.stdout, experimentLine(r.Summary))
	fmt.Fprintf(a.stdout, "Started %s, %s. Slots: %s%s.\n\n", started, state, commas(r.Slots), trialMark(r.Shadow))
	rows := [][]string{
		{"", "control", "treatment", "difference"},
		{"people", commas(r.Control.People), commas(r.Treatment.People)},
		{"mails planned", commas(r.Control.Mails), commas(r.Treatment.Mails)},
	}
	figure := func(arm experiment.Arm, f experiment.Figure) string {
		if arm.People == 0 {
			return "-"
		}
		return fmt.Sprintf("%.2f (%.2f to %.2f)", f.Rate, f.Low, f.High)
	}
	for _, m := range r.Measures {
		difference := "-"
		if d := m.Difference; d != nil {
			difference = fmt.Sprintf("%+.2f (%+.2f to %+.2f)", d.Rate, d.Low, d.High)
		}
		control, treatment := figure(r.Control, m.Control), figure(r.Treatment, m.Treatment)
		rows = append(rows, []string{m.Measure, control, treatment, difference})
	}
	if err := printTable(a.stdout, rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.stdout, "\nRates are for 100 people, mailed or not, with %.0f%% intervals. "+
		"The primary measure is %s.\nConclusion: %s.\n", 100*r.Level, r.Primary, r.Conclusion)
	return err
}
