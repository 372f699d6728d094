package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"scoutmail/internal/digest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

func (a *app) previewCommand() *cobra.Command {
	var asHTML, asMessage bool
	command := &cobra.Command{
		Use:     "preview CANDIDATE",
		Short:   "Render the mail that a candidate would get next, without sending it",
		Example: "  scoutmail preview c1\n  scoutmail preview c1 --html --templates ./templates > mail.html",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			composer, err := a.composer()
			if err != nil {
				return err
			}
			db, run, err := a.openRun(cmd.Context())
			if err != nil {
				return err
			}
			slot, candidate, jobs, err := a.nextMail(cmd.Context(), db, run, args[0])
			if err != nil {
				return err
			}
			return a.printMail(composer.Renderer, composer.Compose(slot, candidate, jobs), asHTML, asMessage)
		},
	}
	command.Flags().BoolVar(&asHTML, "html", false, "write the HTML part")
	command.Flags().BoolVar(&asMessage, "eml", false, "write the whole message, as the relay would get it")
	command.MarkFlagsMutuallyExclusive("html", "eml")
	return command
}

func (a *app) nextMail(ctx context.Context, db *store.Store, run *scout.Run, id string) (*scout.Slot, *scout.CandidateVersion, []*scout.JobVersion, error) {
	revision, err := db.Revision(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	candidate, err := db.Records.Candidate(ctx, revision, id)
	if err != nil {
		return nil, nil, nil, err
	}
	planner := a.planner(db)
	forecast, err := planner.Forecast(ctx, run, run.Date, candidate.Num)
	if err != nil {
		return nil, nil, nil, err
	}
	mail := forecast.Mails[candidate.Num]
	switch {
	case mail == nil:
		return nil, nil, nil, fmt.Errorf("run %d has no new job for candidate %q, so they would get no mail", run.ID, id)
	case mail.Barred.Given():
		fmt.Fprintf(a.stderr, "This mail would be suppressed: %s.\n", mail.Barred)
	}
	var nums []scout.JobNum
	for _, job := range mail.Jobs {
		nums = append(nums, job.Job)
	}
	jobs, err := db.Records.JobsAt(ctx, revision, nums)
	slices.SortFunc(jobs, func(a, b *scout.JobVersion) int { return slices.Index(nums, a.Num) - slices.Index(nums, b.Num) })
	return &scout.Slot{SlotKey: scout.SlotKey{Date: run.Date}, Tag: "preview"}, candidate, jobs, err
}

func (a *app) printMail(renderer *digest.Renderer, mail digest.Mail, asHTML, asMessage bool) error {
	if asMessage {
		message, err := renderer.Render(mail)
		if err == nil {
			_, err = a.stdout.Write(message)
		}
		return err
	}
	content, err := renderer.Preview(mail)
	switch {
	case err != nil:
	case asHTML:
		_, err = fmt.Fprint(a.stdout, content.HTML)
	default:
		_, err = fmt.Fprintf(a.stdout, "Subject: %s\n\n%s", content.Subject, content.Text)
	}
	return err
}
