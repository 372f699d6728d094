package main

import (
	"context"
	"net"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"scoutmail/activities"
	"scoutmail/internal/health"
	"scoutmail/internal/memory"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/reason"
	"scoutmail/internal/solr"
	"scoutmail/internal/store"
	"scoutmail/internal/store/installation"
	"scoutmail/internal/store/retention"
	"scoutmail/internal/telemetry"
	"scoutmail/internal/throttle"
	"scoutmail/starter"
	"scoutmail/worker"
)

// A worker holds these MySQL connections at most, besides store.MaxConnections for its other work.
const controlConnections, mailConnections = 8, 8

func (a *app) workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "worker",
		Short:   "Do the work of matches and slots, until stopped",
		Long:    "Polls Temporal for work. Run as many as you like, and stop any at any time.",
		Example: "  scoutmail worker\n  scoutmail worker --match-slots 4",
		Args:    cobra.NoArgs,
		RunE:    a.daemon(installation.Worker, (*app).newWorker),
	}
}

// addSpareThread lets Go run one thread more than there are cores, unless GOMAXPROCS is set. Signatures keep every core
// busy, and the claims that all connections wait for would otherwise queue behind them.
var addSpareThread = sync.OnceFunc(func() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
})

// newWorker connects to the services, and returns what polls until its context is done.
func (a *app) newWorker(ctx context.Context) (func(context.Context) error, error) {
	memory.LimitGarbage()
	if a.settings.Mail.DKIMKeyFile != "" {
		addSpareThread()
	}
	s, err := a.openStarter(ctx)
	if err != nil {
		return nil, err
	}
	index, err := a.openSolr()
	if err != nil {
		return nil, err
	}
	options, err := a.workerOptions(s, index)
	if err != nil {
		return nil, err
	}
	healthDB, err := a.dialHealthStore()
	if err != nil {
		return nil, err
	}
	options.Reporter = health.NewReporter(healthDB, processID)
	monitor := a.workerMonitor(healthDB, s, index, options)
	pages := healthMux(monitor, true)
	options.Metrics = serveMetrics(pages)
	options.Metrics.MustRegister(telemetry.Problems{Monitor: monitor})
	mysql, search := mysqlProbe(s.Store), throttle.Probe{Service: "Solr", Ask: index.Probe}
	governor := &throttle.Throttle{
		Gate: options.MatchGate, Probes: []throttle.Probe{mysql, search}, Slow: a.settings.Observe.SlowProbe,
		Log: a.log, Metrics: options.Metrics,
	}
	var listener net.Listener
	if addr := a.settings.Get("worker-addr"); addr.Text != "" {
		if listener, err = a.listen(addr); err != nil {
			return nil, err
		}
		a.log.Info("serving health and metrics", "addr", listener.Addr().String())
	}
	return func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		go monitor.Run(ctx)
		if listener != nil {
			group.Go(func() error { return a.serveOn(ctx, listener, pages) })
		}
		group.Go(func() error { return s.GuardNamespace(ctx, a.log) })
		if a.agrees() != nil {
			return group.Wait() // It takes no work, which leaves all of it to the others.
		}
		go governor.Run(ctx)
		go s.KeepCheckpointing(ctx, a.log)
		go s.KeepRecovering(ctx, a.log)
		group.Go(func() error {
			options.Reporter.Run(ctx, monitor)
			return nil
		})
		go a.forecasts(s.Store).Watch(ctx, a.log)
		group.Go(func() error { return worker.Run(ctx, s.Temporal, options) })
		a.log.Info(readyMessage)
		return group.Wait()
	}, nil
}

// workerMonitor leaves a worker ready without the relay, since it can still match.
func (a *app) workerMonitor(
	db *store.Store, s *starter.Starter, index *solr.Client, options worker.Options,
) *health.Monitor {
	vital := append(a.processChecks(db), options.Reporter.CheckSpace(), health.CheckDeaths(db),
		health.Probe(reason.SolrDown, index.Probe), health.Probe(reason.TemporalDown, s.Probe))
	if sender := options.Mailing.Sender; sender != nil {
		return health.NewMonitor(vital, health.ProbeRelay(sender.CheckRelay))
	}
	return health.NewMonitor(vital)
}

// workerOptions leaves the starter's pool to control work, and opens one for mail and one for the rest.
func (a *app) workerOptions(s *starter.Starter, index *solr.Client) (worker.Options, error) {
	matchDB, err := a.dialStore()
	if err != nil {
		return worker.Options{}, err
	}
	mailDB, err := a.dialStore()
	if err != nil {
		return worker.Options{}, err
	}
	s.Store.LimitConnections(controlConnections)
	mailDB.LimitConnections(mailConnections)
	matching := func(db *store.Store) *activities.Matching {
		return &activities.Matching{
			Store: db, Pipeline: pipeline.New(db, index),
			Settings: a.settings.MatchSettings(), Window: a.settings.Match.ChunkWindow,
		}
	}
	mailing := a.mailing(mailDB, s)
	controlMailing, controlSlots := *mailing, *mailing.Slots
	controlMailing.Slots, controlSlots.Store = &controlSlots, s.Store
	return worker.Options{
		Matching: matching(matchDB), ControlMatching: matching(s.Store),
		Mailing: mailing, ControlMailing: &controlMailing,
		Importing:    &activities.Importing{Sources: a.sources(matchDB)},
		Housekeeping: a.housekeeping(matchDB, index),
		MatchGate:    throttle.NewGate(a.settings.Match.Slots), Log: a.log,
	}, nil
}

func (a *app) housekeeping(db *store.Store, index *solr.Client) *activities.Housekeeping {
	k := &a.settings.Retention
	return &activities.Housekeeping{
		Store: db, Pipeline: pipeline.New(db, index), Zone: a.settings.Zone, Match: a.settings.MatchSettings(),
		Retention: retention.Limits{
			Runs: k.Runs, MailDays: k.MailDays,
			Cooldowns: a.settings.Match.Cooldowns, Pacing: a.settings.Allocation.Pacing,
		},
	}
}

// refuseWorkersFlags returns a PreRunE for settings that only workers read. It looks at the command line alone, since
// variables and the file are shared with the workers.
func refuseWorkersFlags(names ...string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) (err error) {
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if slices.Contains(names, flag.Name) {
				err = usageError(
					"--%s would have no effect here: give it to `scoutmail worker` or `scoutmail up`", flag.Name)
			}
		})
		return err
	}
}
