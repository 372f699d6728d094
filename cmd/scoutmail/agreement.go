package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"scoutmail/internal/agreement"
	"scoutmail/internal/config"
	"scoutmail/internal/store"
	"scoutmail/internal/store/installation"
)

// memberConnections are one that shows that the process is running, and one for the checks.
const memberConnections = 2

// processID names this process among the installation's.
var processID = rand.Text()

// agrees returns why this worker or server cannot agree with the installation's settings, or nil if it does.
func (a *app) agrees() error { return a.disagreement }

// join enters a long-running command in the installation, until ctx is done. The channel holds its latest standing
// whenever that has changed.
func (a *app) join(
	ctx context.Context, kind installation.Kind,
) (standing agreement.Standing, _ <-chan agreement.Standing, err error) {
	a.following = true
	db, err := a.openStore(ctx)
	if err != nil {
		return standing, nil, err
	}
	db.LimitConnections(memberConnections)
	member := &agreement.Member{
		Store: db.Installation, ID: processID, Kind: kind, Own: a.settings, Log: a.log,
		CheckSending: func(settings *config.Settings) error {
			_, err := (&app{settings: settings, log: a.log}).sender(db)
			return err
		},
	}
	err = a.connect(ctx, func() (err error) {
		standing, err = member.Join(ctx)
		return err
	})
	if err != nil {
		return standing, nil, err
	}
	changes := make(chan agreement.Standing, 1)
	go member.Watch(ctx, func(latest agreement.Standing) {
		select {
		case <-changes:
		default:
		}
		changes <- latest
	})
	return standing, changes, nil
}

func everySetting(string) bool { return true }

// follow gives a command the installation's settings, once.
func (a *app) follow(ctx context.Context, db *store.Store) error {
	if a.following {
		return nil
	}
	a.following = true
	notes, err := agreement.Follow(ctx, db.Installation, a.settings, a.overrides)
	for _, note := range notes {
		fmt.Fprintln(a.stderr, note)
	}
	return err
}

// checkAgreement fails if a running process cannot agree, and warns if one was started with other settings.
func checkAgreement(ctx context.Context, db *store.Store) error {
	running, err := db.Installation.Processes(ctx)
	var problems []error
	var differences []string
	for _, p := range running {
		if p.Problem != "" {
			problems = append(problems, fmt.Errorf("%s is not ready: %s", p, p.Problem))
		}
		if len(p.Overridden) > 0 {
			differences = append(differences, fmt.Sprintf("%s uses the installation's %s in place of its own",
				p, strings.Join(p.Overridden, ", ")))
		}
	}
	if err = errors.Join(append(problems, err)...); err == nil && len(differences) > 0 {
		return warning(strings.Join(differences, "\n"))
	}
	return err
}
