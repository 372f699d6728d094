package main

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"scoutmail/activities"
	"scoutmail/internal/pipeline"
	"scoutmail/worker"
)

// readyMessage is what a long-running command logs once it is at work. `up` waits for it.
const readyMessage = "ready"

func (a *app) workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "worker",
		Short:   "Do the work of matches and slots, until stopped",
		Long:    "Polls Temporal for work. Run as many as you like, and stop any at any time.",
		Example: "  scoutmail worker\n  scoutmail worker --match-slots 4",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.log = slog.New(slog.NewJSONHandler(a.stderr, nil))
			work, err := a.newWorker(cmd.Context())
			if err != nil {
				return err
			}
			a.log.Info(readyMessage)
			return work(cmd.Context())
		},
	}
}

// newWorker connects to the services, and returns what polls until its context is done.
func (a *app) newWorker(ctx context.Context) (func(context.Context) error, error) {
	s, err := a.openStarter(ctx)
	if err != nil {
		return nil, err
	}
	index, err := a.openSolr()
	if err != nil {
		return nil, err
	}
	options := worker.Options{
		Matching:   &activities.Matching{Store: s.Store, Pipeline: pipeline.New(s.Store, index)},
		Awaiting:   &activities.Awaiting{Matcher: s},
		Mailing:    a.mailing(s.Store),
		MatchSlots: a.settings.Match.Slots,
	}
	return func(ctx context.Context) error { return worker.Run(ctx, s.Temporal, options) }, nil
}
