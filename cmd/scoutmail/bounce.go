package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/bounce"
	"scoutmail/internal/optout"
	"scoutmail/internal/store/consent"
)

// exitTryAgain is EX_TEMPFAIL, after which a mail server delivers the message again.
const exitTryAgain = 75

func (a *app) bounceCommand() *cobra.Command {
	var (
		list bool
		show int64
	)
	command := &cobra.Command{
		Use:   "bounce [FILE|MAILDIR|-]",
		Short: "Take in returned mail: one message, an mbox or a Maildir",
		Long: `Records bounces and complaints about mail that was sent from here, and suppresses the recipient after
a hard bounce or a complaint. With no file it reads standard input. In a Maildir it reads the new
messages, and marks each as seen.

It exits 0 when it is done with the input, and 75 if the input must be given again. A message that
it cannot read, or cannot tie to a mail, is kept for an operator.`,
		Example: "  scoutmail bounce < returned.eml\n  scoutmail bounce ~/Maildir\n  scoutmail bounce --kept",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch showing := cmd.Flags().Changed("show"); {
			case (list || showing) && len(args) > 0:
				return usageError("--kept and --show take no file")
			case list:
				return a.listKept(cmd.Context())
			case showing:
				return a.showKept(cmd.Context(), show)
			}
			return a.bounce(cmd.Context(), cmp.Or(append(args, "-")...))
		},
	}
	command.Flags().BoolVar(&list, "kept", false, "list the messages that were kept for an operator")
	command.Flags().Int64Var(&show, "show", 0, "print the kept message with this id")
	command.MarkFlagsMutuallyExclusive("kept", "show")
	return command
}

func (a *app) bounce(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
		return a.bounceMaildir(ctx, path)
	}
	_, input, err := a.openInput(path)
	if err != nil {
		return err
	}
	reports, err := a.openReports(ctx)
	if err == nil {
		err = bounce.EachInMbox(input, func(message []byte) error { return a.takeReturned(ctx, reports, message) })
	}
	return tryAgain(err)
}

func tryAgain(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitTryAgain, err}
}

func (a *app) openReports(ctx context.Context) (optout.Reports, error) {
	db, err := a.openStore(ctx)
	if err != nil {
		return optout.Reports{}, err
	}
	links, err := a.links()
	return optout.Reports{Store: db, Links: links, Source: consent.FromReport}, err
}

func (a *app) bounceMaildir(ctx context.Context, dir string) error {
	files, err := os.ReadDir(filepath.Join(dir, "new"))
	if err != nil {
		return fmt.Errorf("%s is not a Maildir: %w", dir, err)
	}
	reports, err := a.openReports(ctx)
	if err != nil {
		return tryAgain(err)
	}
	for _, file := range files {
		if file.IsDir() || strings.HasPrefix(file.Name(), ".") {
			continue
		}
		// Another reader may have moved the file meanwhile.
		if err := a.takeFromMaildir(ctx, reports, dir, file.Name()); err != nil && !os.IsNotExist(err) {
			return tryAgain(err)
		}
	}
	return nil
}

// takeFromMaildir moves a message only once it is recorded.
func (a *app) takeFromMaildir(ctx context.Context, reports optout.Reports, dir, name string) error {
	file, err := os.Open(filepath.Join(dir, "new", name))
	if err != nil {
		return err
	}
	defer file.Close()
	message, err := io.ReadAll(io.LimitReader(file, bounce.MaxBytes))
	if err != nil {
		return err
	}
	if err := a.takeReturned(ctx, reports, message); err != nil {
		return err
	}
	seen := filepath.Join(dir, "cur")
	if err := os.MkdirAll(seen, 0o700); err != nil {
		return err
	}
	unique, _, _ := strings.Cut(name, ":")
	return os.Rename(file.Name(), filepath.Join(seen, unique+":2,S"))
}

// takeReturned prints one line about a message. It fails only if the message must be given again.
func (a *app) takeReturned(ctx context.Context, reports optout.Reports, message []byte) error {
	if len(message) == 0 {
		fmt.Fprintln(a.stdout, "the input is empty")
		return nil
	}
	report, unreadable := bounce.ParseMessage(message)
	if unreadable != nil {
		if err := reports.Keep(ctx, unreadable.Error(), message); err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "unreadable: %s; it is kept, see `scoutmail bounce --kept`\n", unreadable)
		return nil
	}
	verdict, err := reports.TakeMessage(ctx, report, message)
	switch {
	case err != nil:
		return err
	case verdict.Suppressed:
		fmt.Fprintf(a.stdout, "%s: the recipient is suppressed\n", verdict.Kind)
	case verdict.Recorded && verdict.Kind.OptOut() == "":
		fmt.Fprintf(a.stdout, "%s: recorded; %s\n", verdict.Kind, verdict.Why)
	default:
		fmt.Fprintf(a.stdout, "%s: nothing changed; %s\n", verdict.Kind, verdict.Why)
	}
	return nil
}

func (a *app) listKept(ctx context.Context) error {
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	messages, err := db.Kept.List(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "AT", "WHY"}}
	for _, m := range messages {
		rows = append(rows, []string{fmt.Sprint(m.ID), m.At.In(a.settings.Zone).Format(time.DateTime), oneLine(m.Why)})
	}
	return printTable(a.stdout, rows)
}

func (a *app) showKept(ctx context.Context, id int64) error {
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	content, err := db.Kept.Content(ctx, id)
	if err != nil {
		return err
	}
	_, err = a.stdout.Write(content)
	return err
}
