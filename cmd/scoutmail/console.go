package main

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"scoutmail/internal/console"
	"scoutmail/internal/explain"
	"scoutmail/internal/health"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/audit"
	"scoutmail/starter"
	"scoutmail/workflows"
)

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
		OIDC: a.oidcClient(), PasswordRole: a.settings.Console.PasswordRole,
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
		shown := console.Schedule{Name: s.Name, Paused: s.Paused, Since: s.Since, Last: s.Last}
		if s.Note != starter.NoNote {
			shown.Note = s.Note
		}
		status.Schedules = append(status.Schedules, shown)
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
