package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/api"
	"scoutmail/internal/clicks"
	"scoutmail/internal/health"
	"scoutmail/internal/optout"
	"scoutmail/internal/store/installation"
	"scoutmail/internal/telemetry"
)

// serveDrain is how long requests in progress get to finish after a stop.
const serveDrain = 8 * time.Second

// unsubscribeConnections is how many connections to MySQL only unsubscribes use.
const unsubscribeConnections = 4

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Serve the opt-out pages, the operators' pages and the API, until stopped",
		Long: `Listens twice: on public-addr for candidates and the bounce webhook, and on console-addr for
operators and the API. It keeps no state, so run as many as you like behind any load balancer.`,
		Example: "  scoutmail serve\n  scoutmail serve --public-addr :8081",
		Args:    cobra.NoArgs,
		RunE:    a.daemon(installation.Server, (*app).newServer),
	}
}

// newServer listens on both ports, and returns a function that serves them until its context is done.
func (a *app) newServer(ctx context.Context) (func(context.Context) error, error) {
	db, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	links, err := a.links()
	if err != nil {
		return nil, err
	}
	s, err := a.lazyStarter(db)
	if err != nil {
		return nil, err
	}
	healthDB, err := a.dialHealthStore()
	if err != nil {
		return nil, err
	}
	monitor := health.NewMonitor(a.processChecks(healthDB), installationChecks(healthDB, s)...)
	publicPages, consolePages := healthMux(monitor, false), healthMux(monitor, true)
	metrics := a.installation(db, s)
	serveMetrics(consolePages).MustRegister(telemetry.Problems{Monitor: monitor}, metrics)
	reserved, err := a.dialStore()
	if err != nil {
		return nil, err
	}
	reserved.LimitConnections(unsubscribeConnections)
	site := &optout.Site{
		Store: db, Reserved: reserved, Links: links, Log: a.log, WebhookToken: a.settings.Serve.WebhookToken,
		Platform: a.settings.Mail.SenderName, Contact: a.settings.Mail.SenderContact, Zone: a.settings.Zone,
	}
	site.Register(publicPages)
	// Links in old mail must work after track_clicks is turned off.
	recorder := &clicks.Recorder{
		Store: db, Links: clicks.Links{Sealer: links}, Zone: a.settings.Zone, Log: a.log, BadLink: site.BadLink,
	}
	recorder.Register(publicPages)
	platformAPI, err := a.newAPI(db)
	if err != nil {
		return nil, err
	}
	consolePages.Handle(api.Prefix, platformAPI)
	warmConsole, err := a.mountConsole(consolePages, s, monitor, platformAPI.Explainer)
	if err != nil {
		return nil, err
	}

	public, err := a.listen(a.settings.Get("public-addr"))
	if err != nil {
		return nil, err
	}
	operators, err := a.listen(a.settings.Get("console-addr"))
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return a.serveOn(ctx, public, publicPages) })
		group.Go(func() error { return a.serveOn(ctx, operators, consolePages) })
		go metrics.Forecasts.Watch(ctx, a.log)
		go monitor.Run(ctx)
		go warmConsole(ctx)
		go platformAPI.Warm(ctx)
		go recorder.Run(ctx)
		go site.EmptyQueue(ctx)
		defer recorder.Close(ctx)
		a.log.Info(readyMessage, "public", public.Addr().String(), "console", operators.Addr().String())
		return group.Wait()
	}, nil
}

func (a *app) serveOn(ctx context.Context, listener net.Listener, pages http.Handler) error {
	server := &http.Server{
		Handler: pages, ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second,
		WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), serveDrain)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
