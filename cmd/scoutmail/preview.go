package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/digest"
	"scoutmail/internal/explain"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

func (a *app) previewCommand() *cobra.Command {
	var asHTML, asMessage bool
	command := &cobra.Command{
		Use:   "preview CANDIDATE",
		Short: "Render the mail that a candidate would get next, without sending it",
		Long: `Renders the mail that a candidate would get next. If it would not be sent, standard error says
why.`,
		Example: "  scoutmail preview c1\n  scoutmail preview c1 --html --templates ./templates > mail.html",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, run, err := a.openRun(cmd.Context())
			if err != nil {
				return err
			}
			composer, err := a.composer()
			if err != nil {
				return err
			}
			candidate, next, err := a.nextMail(cmd.Context(), db, run, args[0])
			if err != nil {
				return err
			}
			if composer, err = composer.With(next.Templates); err != nil {
				return err
			}
			catalogue, err := db.Catalogues.Current(cmd.Context())
			if err != nil {
				return err
			}
			slot := &scout.Slot{SlotKey: scout.SlotKey{Date: run.Date}, Tag: "preview"}
			mail := composer.Compose(slot, catalogue, candidate, next.Jobs)
			return a.printMail(composer.Renderer, mail, asHTML, asMessage)
		},
	}
	command.Flags().BoolVar(&asHTML, "html", false, "write the HTML part")
	command.Flags().BoolVar(&asMessage, "eml", false, "write the whole message, as the relay would get it")
	command.MarkFlagsMutuallyExclusive("html", "eml")
	return command
}

// nextMail returns what a candidate's next mail would hold, and says on standard error if it would not be sent.
func (a *app) nextMail(
	ctx context.Context, db *store.Store, run *scout.Run, id string,
) (*scout.CandidateVersion, *explain.NextMail, error) {
	revision, err := db.Revision(ctx)
	if err != nil {
		return nil, nil, err
	}
	candidate, err := db.Records.Candidate(ctx, revision, id)
	if err != nil {
		return nil, nil, err
	}
	mail, err := a.explainer(db).NextMail(ctx, run, candidate.Num)
	if err != nil {
		return nil, nil, err
	}
	if len(mail.Jobs) == 0 {
		return nil, nil, noMailError(ctx, db, run, candidate, mail.Decisions)
	}
	trial, err := db.Ledger.ShadowTrial(ctx)
	if err != nil {
		return nil, nil, err
	}
	if arm := mail.Experiment.Detail; arm.Given() {
		fmt.Fprintf(a.stderr, "Experiment: %s.\n", oneLine(arm.String()))
	}
	if mail.Barred.Given() {
		fmt.Fprintf(a.stderr, "This mail would not be sent: %s.\n", mail.Barred)
	} else if trial != 0 {
		fmt.Fprintln(a.stderr, "This mail would not be sent: shadow mode is on.")
	}
	return candidate, mail, nil
}

// noMailError says why there is no mail to show. decided is nil for a candidate who has no shortlist.
func noMailError(
	ctx context.Context, db *store.Store, run *scout.Run, candidate *scout.CandidateVersion, decided *policy.Decisions,
) error {
	// A run gives no shortlist to someone who has not agreed to mail, so the forecast cannot name that reason.
	box, err := db.Consent.Mailbox(ctx, scout.Address(candidate.Email))
	if err != nil {
		return err
	}
	if refusal := policy.Consent(box, candidate.Num); refusal.Given() {
		return fmt.Errorf("candidate %q would get no mail: %s", candidate.ID, refusal)
	}
	noJob := fmt.Errorf("run %d has no new job for candidate %q, so they would get no mail", run.ID, candidate.ID)
	if decided == nil || len(decided.Jobs) == 0 {
		return noJob
	}
	if why := cmp.Or(decided.Person, decided.Jobs[0].Reason); why.Given() {
		return fmt.Errorf("%w: %s", noJob, why)
	}
	return noJob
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
