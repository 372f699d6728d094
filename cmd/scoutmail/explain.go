package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
)

func (a *app) explainCommand() *cobra.Command {
	var (
		jobID, date string
		asJSON      bool
	)
	command := &cobra.Command{
		Use:   "explain CANDIDATE JOB",
		Short: "Say why a pair scored as it did, and why it was or was not mailed",
		Long: `Explains a pair in the latest published run: each rule, the parts of the score, the rank, what each
slot decided, and when the candidate is due next.
With --date, shows what that date's slots decided, whatever has happened since.
With --job alone, shows how many candidates each of the job's conditions removes.`,
		Example: `  scoutmail explain c1 j1
  scoutmail explain c1 j1 --date 2026-04-01 --json
  scoutmail explain --job j1`,
		Args: func(cmd *cobra.Command, args []string) error {
			if jobID != "" {
				return cobra.ExactArgs(0)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if date != "" {
				pair, err := a.explainOnDate(ctx, date, args[0], args[1])
				return report(a, asJSON, pair, err, a.printPairOnDate)
			}
			db, run, err := a.openRun(ctx)
			if err != nil {
				return err
			}
			explainer := a.explainer(db)
			if jobID != "" {
				job, err := explainer.Job(ctx, run, jobID)
				return report(a, asJSON, job, err, func(job *explain.Job) error { return a.printFunnel(run, job) })
			}
			pair, err := explainer.Pair(ctx, run, args[0], args[1])
			return report(a, asJSON, pair, err, func(pair *explain.Pair) error { return a.printPair(run, pair) })
		},
	}
	command.Flags().StringVar(&jobID, "job", "", "explain this job's audience")
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	command.Flags().StringVar(&date, "date", "", "explain the pair by this date's slots")
	command.MarkFlagsMutuallyExclusive("job", "date")
	return command
}

func (a *app) explainOnDate(ctx context.Context, dateFlag, candidateID, jobID string) (*explain.PairOnDate, error) {
	date, err := scout.ParseDate(dateFlag)
	if err != nil {
		return nil, usageError("--date: %v", err)
	}
	db, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	return a.explainer(db).PairOn(ctx, date, candidateID, jobID)
}

func (a *app) printPairOnDate(p *explain.PairOnDate) error {
	fmt.Fprintf(a.stdout, "Candidate %s and job %s, in the slots of %s%s\n\n",
		oneLine(p.CandidateID), oneLine(p.JobID), p.Date, trialMark(p.Shadow))
	a.printAssignment(p.Experiment)
	return a.printDecisions(p.Mail, p.Slots)
}

func (a *app) printAssignment(in explain.Assignment) {
	if in.Detail.Given() {
		fmt.Fprintf(a.stdout, "Experiment: %s.\n", oneLine(in.Detail.String()))
	}
}

// printDecisions writes what decided a pair's mail, and then what each slot recorded.
func (a *app) printDecisions(mail explain.Decision, slots []explain.SlotDecision) error {
	fmt.Fprintf(a.stdout, "Mail: %s: %s.\n", mail.Outcome, oneLine(mail.Detail.String()))
	if len(slots) == 0 {
		return nil
	}
	rows := [][]string{{"SLOT", "OUTCOME", "AS RECORDED"}}
	for _, slot := range slots {
		rows = append(rows, []string{slot.String(), string(slot.Outcome), slot.Detail.String()})
	}
	fmt.Fprintln(a.stdout)
	return printTable(a.stdout, rows)
}

func (a *app) printPair(run *scout.Run, p *explain.Pair) error {
	out := a.stdout
	fmt.Fprintf(out, "Candidate %s and job %s, in run %s\n\n", oneLine(p.CandidateID), oneLine(p.JobID), runName(run))
	rows := [][]string{{"RULE", "", "JOB", "CANDIDATE"}}
	for _, v := range p.Rules {
		switch {
		case !v.Asks.Given():
			rows = append(rows, []string{string(v.Rule), "passed", "not set"})
		case v.Passed:
			rows = append(rows, []string{string(v.Rule), "passed", v.Asks.String(), v.Has.String()})
		default:
			rows = append(rows, []string{string(v.Rule), "FAILED", v.Asks.String(), v.Has.String()})
		}
	}
	if err := printTable(out, rows); err != nil {
		return err
	}
	fmt.Fprintln(out)
	rows = [][]string{{"PART", "SCORE", "OF"}}
	for _, part := range p.Parts {
		rows = append(rows, []string{part.Name, fmt.Sprintf("%7s", part.Score), fmt.Sprintf("%.4g", part.Most.Float())})
	}
	if err := printTable(out, append(rows, []string{"total", fmt.Sprintf("%7s", p.Score), "100"})); err != nil {
		return err
	}
	fmt.Fprintln(out)
	if p.FitBasis.Given() {
		fmt.Fprintf(out, "Fit %d of 100: %s.\n", p.Fit, p.FitBasis)
	}
	switch {
	case !p.Eligible:
		fmt.Fprintln(out, "Not eligible, so the score counts for nothing.")
	case p.Rank > 0:
		fmt.Fprintf(out, "Rank %d of %d on the candidate's shortlist; ", p.Rank, p.Shortlisted)
	default:
		fmt.Fprint(out, "Not on the candidate's shortlist; ")
	}
	if p.Eligible {
		fmt.Fprintf(out, "%s of %s in the job's audience.\n", commas(p.AudienceRank), commas(p.Audience))
	}
	a.printAssignment(p.Experiment)
	fmt.Fprintf(out, "Next mail: %s.\n", p.NextDue.Why)
	return a.printDecisions(p.Mail, p.Slots)
}

func (a *app) printFunnel(run *scout.Run, j *explain.Job) error {
	out := a.stdout
	fmt.Fprintf(out, "Job %s, in run %s: an audience of %s among %s candidates\n\n",
		oneLine(j.JobID), runName(run), commas(j.Audience), commas(j.Candidates))
	rows := [][]string{{"CONDITION", "", "REMOVES", "ALONE", "LEFT"}}
	for _, c := range j.Conditions {
		rows = append(rows, []string{
			string(c.Rule), c.Asks.String(), commas(c.Removes), commas(c.RemovesAlone), commas(c.Left),
		})
	}
	if err := printTable(out, rows); err != nil {
		return err
	}
	fmt.Fprintln(out, "\nALONE counts those who fail nothing else, "+
		"and so would join the audience without that condition.")
	switch {
	case !j.Open || j.Dead != "":
		fmt.Fprintf(out, "The job reached nobody: %s.\n", cmp.Or(oneLine(j.Dead), "it was closed"))
	case j.Relax != "":
		fmt.Fprintf(out, "Relaxing %s would add the most.\n", j.Relax)
	}
	return nil
}
