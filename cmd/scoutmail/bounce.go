package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"scoutmail/internal/optout"
	"scoutmail/internal/relay"
	"scoutmail/internal/store/consent"
)

func (a *app) bounceCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "bounce [FILE|-]",
		Short: "Take in one returned message: a bounce (DSN) or a complaint (ARF)",
		Long: `Suppresses the recipient if the message is a hard bounce or a complaint about a mail that was sent
from here. Any other message, such as an auto-reply, changes nothing. With no file it reads
standard input.`,
		Example: "  scoutmail bounce returned.eml\n  scoutmail bounce < returned.eml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.bounce(cmd.Context(), cmp.Or(append(args, "-")...))
		},
	}
}

func (a *app) bounce(ctx context.Context, path string) error {
	_, message, err := a.openInput(path)
	if err != nil {
		return err
	}
	report, err := relay.ParseReport(message)
	if err != nil {
		return err
	}
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	links, err := a.links()
	if err != nil {
		return err
	}
	verdict, err := optout.Reports{Store: db, Links: links}.Take(ctx, report, consent.FromReport)
	switch {
	case err != nil:
		return err
	case verdict.Suppressed:
		fmt.Fprintf(a.stdout, "%s: the recipient is suppressed\n", verdict.Kind)
	default:
		fmt.Fprintf(a.stdout, "%s: nothing changed; %s\n", verdict.Kind, verdict.Why)
	}
	return nil
}
