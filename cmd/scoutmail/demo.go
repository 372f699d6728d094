package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/config"
	"scoutmail/internal/localstack"
	"scoutmail/internal/sample"
	"scoutmail/internal/scout"
)

// demoLimit keeps a mistyped number from filling the disk.
const demoLimit = 2_000_000

func (a *app) demoCommand() *cobra.Command {
	var jobs, candidates int
	command := &cobra.Command{
		Use:   "demo",
		Short: "Match and mail a sample market, on a stack of its own",
		Long: `Starts a throwaway local stack, loads sample data, matches it and mails into Mailpit. On a
terminal it then stays up until Ctrl-C. It ignores all settings, and nothing leaves this machine.`,
		Example:          "  scoutmail demo\n  scoutmail demo --jobs 2000 --candidates 5000",
		Args:             cobra.NoArgs,
		PersistentPreRun: func(*cobra.Command, []string) { a.settings = config.New() },
		RunE: func(cmd *cobra.Command, _ []string) error {
			if min(jobs, candidates) < 1 || max(jobs, candidates) > demoLimit {
				return usageError("--jobs and --candidates must be from 1 to %s", commas(demoLimit))
			}
			return a.demo(cmd.Context(), sample.New(jobs, candidates, time.Now().In(a.settings.Zone)))
		},
	}
	command.Flags().IntVar(&jobs, "jobs", 300, "sample jobs")
	command.Flags().IntVar(&candidates, "candidates", 1000, "sample candidates")
	return command
}

func (a *app) demo(ctx context.Context, market *sample.Market) (err error) {
	if a.settings.Home, err = os.MkdirTemp("", "scoutmail-demo-"); err != nil {
		return err
	}
	defer os.RemoveAll(a.settings.Home)
	stack, err := localstack.Open(a.settings.Home)
	if err != nil {
		return err
	}
	defer func() {
		a.close()
		// The data is thrown away, so there is no need to let the services finish.
		now, cancel := context.WithCancel(context.Background())
		cancel()
		err = errors.Join(err, stack.Down(now))
	}()
	endpoints, err := a.startStack(ctx, stack, true)
	if err != nil {
		return err
	}
	work, err := a.newWorker(ctx)
	if err != nil {
		return err
	}
	serve, err := a.newServer(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return work(ctx) })
	group.Go(func() error { return serve(ctx) })
	group.Go(func() error {
		defer stop()
		err := a.demonstrate(ctx, market, endpoints)
		if err != nil && ctx.Err() != nil {
			return errors.New("the demo was interrupted")
		}
		return err
	})
	return group.Wait()
}

func (a *app) demonstrate(ctx context.Context, market *sample.Market, endpoints localstack.Endpoints) error {
	s, err := a.openStarter(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "loading %s sample jobs and %s sample candidates\n",
		commas(market.Jobs), commas(market.Candidates))
	if err := market.Load(ctx, s.Store); err != nil {
		return err
	}
	if err := a.match(ctx, s); err != nil {
		return err
	}
	if err := a.mail(ctx, s, scout.SlotKey{Date: a.today(), Name: "morning"}, 0, false); err != nil {
		return err
	}
	if err := sample.InventPast(ctx, s.Store, a.settings.Zone); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "The Results page also has %d earlier days and an experiment. Those are invented.\n",
		sample.PastDays)
	fmt.Fprintln(a.stdout, "\nPages to open:")
	if err := a.printPages(endpoints); err != nil {
		return err
	}
	if !isTerminal(a.stdout) {
		fmt.Fprintln(a.stdout, "This is not a terminal, so the demo and its pages stop now.")
		return nil
	}
	fmt.Fprintf(a.stdout, "\nTo try other commands on it: export SCOUTMAIL_HOME=%s\n", a.settings.Home)
	fmt.Fprintln(a.stdout, "Ctrl-C stops the demo and deletes its data.")
	<-ctx.Done()
	return nil
}
