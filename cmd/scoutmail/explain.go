package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/explain"
)

func (a *app) explainCommand() *cobra.Command {
	var (
		jobID  string
		asJSON bool
	)
	command := &cobra.Command{
		Use:   "explain CANDIDATE JOB",
		Short: "Say why a pair scored as it did, and why it was or was not mailed",
		Long: "Explains a pair in the latest published run: each rule, the parts of the score, the rank, and what decided\n" +
			"the mail. With --job alone, shows how many candidates each of the job's conditions removes.",
		Example: "  scoutmail explain c1 j1\n  scoutmail explain c1 j1 --json\n  scoutmail explain --job j1",
		Args: func(cmd *cobra.Command, args []string) error {
			if jobID != "" {
				return cobra.ExactArgs(0)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			db, run, err := a.openRun(ctx)
			if err != nil {
				return err
			}
			explainer := a.explainer(db)
			if jobID != "" {
				job, err := explainer.Job(ctx, run, jobID)
				return report(a, asJSON, job, err, a.printFunnel)
			}
			pair, err := explainer.Pair(ctx, run, args[0], args[1])
			return report(a, asJSON, pair, err, a.printPair)
		},
	}
	command.Flags().StringVar(&jobID, "job", "", "explain this job's audience")
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (a *app) printPair(p *explain.Pair) error {
	out := a.stdout
	fmt.Fprintf(out, "Candidate %s and job %s, in run %d of %s\n\n", oneLine(p.CandidateID), oneLine(p.JobID), p.Run, p.Date)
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
	fmt.Fprintf(out, "Mail: %s: %s.\n", p.Mail.Outcome, oneLine(p.Mail.Detail.String()))
	return nil
}

func (a *app) printFunnel(j *explain.Job) error {
	out := a.stdout
	fmt.Fprintf(out, "Job %s, in run %d of %s: an audience of %s among %s candidates\n\n",
		oneLine(j.JobID), j.Run, j.Date, commas(j.Audience), commas(j.Candidates))
	rows := [][]string{{"CONDITION", "", "REMOVES", "ALONE", "LEFT"}}
	for _, c := range j.Conditions {
		rows = append(rows, []string{string(c.Rule), c.Asks.String(), commas(c.Removes), commas(c.RemovesAlone), commas(c.Left)})
	}
	if err := printTable(out, rows); err != nil {
		return err
	}
	fmt.Fprintln(out, "\nALONE counts those who fail nothing else, and so would join the audience without that condition.")
	switch {
	case !j.Open || j.Dead != "":
		fmt.Fprintf(out, "The job reached nobody: %s.\n", cmp.Or(oneLine(j.Dead), "it was closed"))
	case j.Relax != "":
		fmt.Fprintf(out, "Relaxing %s would add the most.\n", j.Relax)
	}
	return nil
}
