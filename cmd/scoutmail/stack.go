package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/config"
	"scoutmail/internal/localstack"
	"scoutmail/internal/scout"
)

// localSettings are what the local stack supplies.
func localSettings(e localstack.Endpoints) []config.Value {
	return []config.Value{
		{Name: "mysql-dsn", Text: e.MySQLDSN},
		{Name: "solr-urls", Text: e.SolrURL},
		{Name: "smtp-url", Text: e.SMTPURL},
		{Name: "temporal-address", Text: e.TemporalAddress},
		{Name: "temporal-namespace", Text: "default"},
		{Name: "temporal-ui", Text: e.TemporalUI},
		{Name: "test-relay", Text: e.SMTPURL},
		{Name: "quiet-hours", Text: "none"},
		{Name: "sender-name", Text: "Scoutmail Sample Jobs"},
		{Name: "sender-email", Text: "scout@jobs.example"},
		{Name: "sender-postal-address", Text: "1-1 Sample, Chiyoda-ku, Tokyo"},
		{Name: "sender-contact", Text: "support@jobs.example"},
		{Name: "public-url", Text: "http://" + e.PublicAddr},
		{Name: "public-addr", Text: e.PublicAddr},
		{Name: "console-addr", Text: e.ConsoleAddr},
		{Name: "secret", Text: e.Secret},
	}
}

// useLocalStack points the settings at the stack in the home, whatever connection settings were given.
func (a *app) useLocalStack() (localstack.Endpoints, error) {
	stack, err := localstack.Open(a.settings.Home)
	if err != nil {
		return localstack.Endpoints{}, err
	}
	endpoints, err := stack.Endpoints()
	if err != nil {
		return endpoints, err
	}
	return endpoints, a.settings.UseLocal(localSettings(endpoints))
}

// startStack starts those of the local stack's services that are down, and migrates them.
func (a *app) startStack(ctx context.Context, stack *localstack.Stack, attached bool) (localstack.Endpoints, error) {
	if err := stack.Up(ctx, localstack.Options{Progress: a.stderr, Attached: attached}); err != nil {
		return localstack.Endpoints{}, err
	}
	endpoints, err := a.useLocalStack()
	if err != nil {
		return endpoints, err
	}
	return endpoints, a.migrate(ctx)
}

func (a *app) printPages(e localstack.Endpoints) error {
	link, err := a.signInLink(scout.Account{Name: loginName(), Role: scout.Operator})
	if err == nil {
		fmt.Fprintf(a.stdout, "  Console    %s\n  Mail       %s\n  Workflows  %s\n", link, e.MailpitUI, e.TemporalUI)
	}
	return err
}

// ignoreStack is the PersistentPreRunE of commands that choose the stack themselves.
func (a *app) ignoreStack(*cobra.Command, []string) error { return a.readSettings() }

func (a *app) upCommand() *cobra.Command {
	var noWorker bool
	command := &cobra.Command{
		Use:   "up",
		Short: "Start the local stack in the background",
		Long: `Starts a private MySQL, Solr, Temporal and Mailpit on loopback, migrated, with one worker and the
web pages. The first time, it installs them. On a running stack it restarts only what is down.`,
		Example: "  scoutmail up\n  scoutmail up --no-worker --home ./trial",
		Args:    cobra.NoArgs, PersistentPreRunE: a.ignoreStack,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.up(cmd.Context(), !noWorker) },
	}
	command.Flags().BoolVar(&noWorker, "no-worker", false, "start no worker, so that you can run your own")
	return command
}

func (a *app) up(ctx context.Context, withWorker bool) error {
	stack, err := localstack.Open(a.settings.Home)
	if err != nil {
		return err
	}
	endpoints, err := a.startStack(ctx, stack, false)
	if err != nil {
		return err
	}
	programs := []localstack.Service{"serve"}
	if withWorker {
		programs = append(programs, "worker")
	}
	if err := a.launch(ctx, stack, programs); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "The local stack is up in %s.\n", stack.Home())
	return a.printPages(endpoints)
}

// launch runs commands of this binary in the background, and waits until each has logged that it is ready.
func (a *app) launch(ctx context.Context, stack *localstack.Stack, programs []localstack.Service) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, name := range programs {
		if stack.Running(name) {
			continue
		}
		if err := stack.Launch(ctx, name, []string{self, string(name)}, a.settings.Environ(a.environ)); err != nil {
			return err
		}
		if err := awaitReady(ctx, stack, name); err != nil {
			return err
		}
	}
	return nil
}

func awaitReady(ctx context.Context, stack *localstack.Stack, name localstack.Service) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		running := stack.Running(name)
		logged, err := os.ReadFile(stack.LogFile(name))
		switch {
		case err != nil:
			return err
		case !running || ctx.Err() != nil:
			return fmt.Errorf("`scoutmail %s` did not start:\n%s", name, strings.TrimSpace(string(logged)))
		case strings.Contains(string(logged), `"msg":"`+readyMessage+`"`):
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (a *app) downCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "down",
		Short:   "Stop the local stack; its data stays",
		Example: "  scoutmail down",
		Args:    cobra.NoArgs, PersistentPreRunE: a.ignoreStack,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stack, err := localstack.Open(a.settings.Home)
			if err != nil {
				return err
			}
			if err := stack.Down(cmd.Context()); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "The local stack in %s is down.\n", stack.Home())
			return nil
		},
	}
}

func (a *app) envCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "env",
		Short:   "Print the local stack's settings, secrets included, as shell exports",
		Example: `  eval "$(scoutmail env)"`,
		Args:    cobra.NoArgs, PersistentPreRunE: a.ignoreStack,
		RunE: func(*cobra.Command, []string) error {
			endpoints, err := a.useLocalStack()
			if errors.Is(err, localstack.ErrNotStarted) {
				return fmt.Errorf("there is no local stack in %s: run `scoutmail up`", a.settings.Home)
			}
			if err != nil {
				return err
			}
			for _, supplied := range localSettings(endpoints) {
				value := a.settings.Get(supplied.Name)
				fmt.Fprintf(a.stdout, "export %s='%s'\n", value.Env(), strings.ReplaceAll(value.Text, "'", `'\''`))
			}
			return nil
		},
	}
}
