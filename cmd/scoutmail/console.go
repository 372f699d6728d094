package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"scoutmail/internal/console"
	"scoutmail/internal/explain"
	"scoutmail/internal/health"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/starter"
	"scoutmail/workflows"
)

func (a *app) loginCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:     "login",
		Short:   "Print a link that signs in to the console",
		Long:    "The link works for an hour, on every server that has the same secret. Treat it as a password.",
		Example: "  scoutmail login\n  scoutmail login --by support-desk",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if name = strings.TrimSpace(name); name == "" || len(name) > console.MaxName {
				return usageError("--by takes a name of at most %d bytes", console.MaxName)
			}
			link, err := a.signInLink(name)
			if err != nil {
				return a.unreachable(err)
			}
			fmt.Fprintln(a.stdout, link)
			return nil
		},
	}
	command.Flags().StringVar(&name, "by", loginName(), "whom the link signs in, for the audit log")
	return command
}

func (a *app) consoleKeys() (*console.Keys, error) {
	return console.NewKeys(a.settings.Mail.Secret, a.settings.Console.Password)
}

func (a *app) signInLink(name string) (string, error) {
	keys, err := a.consoleKeys()
	if err != nil {
		return "", err
	}
	return keys.Link(a.settings.ConsoleURL(), name, time.Now()), nil
}

// mountConsole adds the console to a listener's pages, and returns what keeps it warm. A server with no Temporal,
// and so no starter, is only for the public.
func (a *app) mountConsole(
	pages *http.ServeMux, s *starter.Starter, monitor *health.Monitor, explainer *explain.Drafts,
) (warm func(context.Context), err error) {
	if s == nil {
		pages.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "The console needs TEMPORAL_ADDRESS.", http.StatusServiceUnavailable)
		})
		return func(context.Context) {}, nil
	}
	keys, err := a.consoleKeys()
	if err != nil {
		return nil, err
	}
	mail := &a.settings.Mail
	c, err := console.New(console.Options{
		Store: s.Store, Explainer: explainer, Forecasts: a.forecasts(s.Store),
		Reputation: a.reputation(s.Store),
		Workflows:  consoleWorkflows{s}, Health: monitor,
		Composer:     sync.OnceValues(a.composer),
		SenderDomain: scout.Domain(mail.SenderEmail),
		URL:          a.settings.ConsoleURL(), Keys: keys, Log: a.log,
	})
	if err != nil {
		return nil, err
	}
	pages.Handle("/", c.Handler())
	return c.Warm, nil
}

// consoleWorkflows gives the console the starter that the commands use.
type consoleWorkflows struct {
	*starter.Starter
}

func (w consoleWorkflows) RedriveDead(ctx context.Context, by audit.Staff) error {
	if err := w.ReviveDead(ctx, by); err != nil {
		return err
	}
	return w.StartMatch(ctx, scout.DateOf(time.Now(), w.Settings.Zone))
}

func (w consoleWorkflows) TemporalStatus(ctx context.Context) (status console.TemporalStatus, err error) {
	schedules, err := w.Schedules(ctx)
	for _, s := range schedules {
		status.Schedules = append(status.Schedules, console.Schedule{Name: s.Name, Note: s.Note, Paused: s.Paused})
	}
	return status, err
}

func (w consoleWorkflows) RunURL(run *scout.Run) string {
	return w.workflowURL(url.PathEscape(workflows.MatchID) + "/" + url.PathEscape(run.WorkflowRunID) + "/history")
}

func (w consoleWorkflows) SlotURL(slot *scout.Slot) string {
	if slot.Run == 0 {
		// It has no dispatch yet, and the id of its own workflow depends on what started it.
		return w.workflowURL("")
	}
	return w.workflowURL(url.PathEscape(workflows.DispatchID(slot.SlotKey)))
}

func (w consoleWorkflows) workflowURL(path string) string {
	s := &w.Settings.Services
	if s.TemporalUI == "" {
		return ""
	}
	namespace := strings.TrimRight(s.TemporalUI, "/") + "/namespaces/" + url.PathEscape(s.TemporalNamespace)
	return strings.TrimSuffix(namespace+"/workflows/"+path, "/")
}
