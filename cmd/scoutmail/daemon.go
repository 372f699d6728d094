package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/agreement"
	"scoutmail/internal/store/installation"
)

// readyMessage is what a long-running command logs once it is at work. `up` waits for it.
const readyMessage = "ready"

// startPatience is longer than a service's restart or failover. It has a limit so that a wrong address still fails.
const startPatience = 2 * time.Minute

// opener connects, and returns a function that works until its context is done.
type opener func(*app, context.Context) (func(context.Context) error, error)

// daemon returns the RunE of a long-running command.
func (a *app) daemon(kind installation.Kind, open opener) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		a.log, a.waitUntil = slog.New(slog.NewJSONHandler(a.stderr, nil)), time.Now().Add(startPatience)
		a.ports = newPorts(ctx)
		standing, changes, err := a.join(ctx, kind)
		for err == nil && ctx.Err() == nil {
			standing, err = a.workUntilChange(ctx, open, standing, changes)
		}
		if ctx.Err() != nil {
			return nil // It was stopped, which is no failure.
		}
		return err
	}
}

// workUntilChange works with one set of settings. When the standing changes, it drains and returns the new one.
func (a *app) workUntilChange(
	ctx context.Context, open opener, standing agreement.Standing, changes <-chan agreement.Standing,
) (agreement.Standing, error) {
	current := *a
	current.settings, current.disagreement = standing.Settings, standing.Problem
	current.waitUntil, current.closers = time.Now().Add(startPatience), nil
	defer current.close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	work, err := open(&current, ctx)
	if err != nil {
		return standing, err
	}
	ended := make(chan error, 1)
	go func() { ended <- work(ctx) }()
	select {
	case err := <-ended:
		return standing, err
	case standing = <-changes:
		stop()
		return standing, <-ended
	}
}
