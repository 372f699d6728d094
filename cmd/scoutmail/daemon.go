package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
)

// readyMessage is what a long-running command logs once it is at work. `up` waits for it.
const readyMessage = "ready"

// startPatience is longer than a service's restart or failover. It has a limit so that a wrong address still fails.
const startPatience = 2 * time.Minute

// daemon returns the RunE of a long-running command. open connects, and returns a function that
// works until its context is done.
func (a *app) daemon(
	open func(context.Context) (func(context.Context) error, error),
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		a.log, a.waitUntil = slog.New(slog.NewJSONHandler(a.stderr, nil)), time.Now().Add(startPatience)
		work, err := open(cmd.Context())
		if cmd.Context().Err() != nil {
			return nil // It was stopped, which is no failure.
		}
		if err != nil {
			return err
		}
		return work(cmd.Context())
	}
}
