// Scoutmail matches a job platform's jobs with its candidates, and mails each candidate their best new jobs.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"scoutmail/internal/config"
	"scoutmail/internal/scout"
)

// The exit statuses.
const (
	exitDone     = 0
	exitFailed   = 1
	exitUsage    = 2
	exitRejected = 3
)

// exitError is an error that sets the exit status.
type exitError struct {
	status int
	error
}

func usageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args, environ []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{
		settings: config.New(), environ: environ, stdin: stdin, stdout: stdout, stderr: stderr,
		log: slog.New(slog.DiscardHandler),
	}
	defer a.close()
	if err := a.startTracing(ctx); err != nil {
		fmt.Fprintln(stderr, "scoutmail:", err)
		return exitFailed
	}
	root, began := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if a.allowUnchanged(err) == nil {
		return exitDone
	}
	fmt.Fprintln(stderr, "scoutmail:", err)
	status := exitFailed
	if exit, ok := errors.AsType[exitError](err); ok {
		status = exit.status
	} else if !*began {
		status = exitUsage
	}
	if status == exitUsage {
		fmt.Fprintf(stderr, "See `%s --help`.\n", command.CommandPath())
	}
	return status
}

// allowUnchanged says so if an order changed nothing, which is no failure. It returns any other error.
func (a *app) allowUnchanged(err error) error {
	if !errors.Is(err, scout.ErrUnchanged) {
		return err
	}
	fmt.Fprintf(a.stdout, "Nothing was changed: %s.\n", err)
	return nil
}
