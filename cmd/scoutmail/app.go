package main

import (
	"errors"
	"io"
	"log/slog"
	"slices"
	"time"

	"scoutmail/internal/agreement"
	"scoutmail/internal/config"
	"scoutmail/internal/explain"
	"scoutmail/internal/localstack"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// app is what commands share: the settings, the streams, and the connections that they have opened.
type app struct {
	settings       *config.Settings
	environ        []string
	stdin          io.Reader
	stdout, stderr io.Writer
	// log is silent except in long-running commands.
	log *slog.Logger
	// waitUntil is how long connecting goes on through an outage. It is zero except in long-running commands.
	waitUntil time.Time
	closers   []func()

	// following reports that the installation's settings have been taken up.
	following bool
	// overrides is zero for most commands.
	overrides agreement.Overrides
	// These are set only in long-running commands.
	disagreement error
	ports        *ports
}

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
	a.closers = nil
}

func (a *app) readSettings() error {
	if err := a.settings.Load(a.environ); err != nil {
		return err
	}
	return a.settings.Validate()
}

// loadSettings reads the settings and, where they name no service, adds the local stack's.
func (a *app) loadSettings() error {
	if err := a.readSettings(); err != nil || !a.settings.Local {
		return err
	}
	if _, err := a.useLocalStack(); err != nil && !errors.Is(err, localstack.ErrNotStarted) {
		return exitError{exitFailed, err}
	}
	return nil
}

func (a *app) today() scout.Date { return scout.DateOf(time.Now(), a.settings.Zone) }

func (a *app) explainer(db *store.Store) *explain.Explainer {
	return explain.New(a.planner(db))
}
