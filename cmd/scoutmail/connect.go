package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/contrib/opentelemetry"
	"go.temporal.io/sdk/log"

	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/tracing"
	"scoutmail/starter"
)

const connectInterval = time.Second

// unreachable adds advice to the error of a local service that is down.
func (a *app) unreachable(err error) error {
	if a.settings.Local && !errors.Is(err, store.ErrSchema) && !errors.Is(err, starter.ErrNamespaceTaken) {
		return fmt.Errorf("%w\nIf the local stack is down, start it with `scoutmail up`", err)
	}
	return err
}

// connect makes first contact with a service, and repeats it through an outage until waitUntil.
func (a *app) connect(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil || !starter.IsOutage(err) || time.Now().After(a.waitUntil) {
			return a.unreachable(err)
		}
		a.log.Warn("waiting for a service", "error", a.unreachable(err))
		select {
		case <-ctx.Done():
		case <-time.After(connectInterval):
		}
	}
}

// readRoots reads a CA file. It returns nil if there is none.
func readRoots(path, what string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	certificates, err := readIfSet(path, what)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s, %s, holds no PEM certificate", what, path)
	}
	return roots, nil
}

// dialStore opens MySQL without checking its schema.
func (a *app) dialStore() (*store.Store, error) {
	if err := a.settings.Require("mysql-dsn"); err != nil {
		return nil, err
	}
	roots, err := readRoots(a.settings.Services.MySQLCAFile, "MySQL's CA file")
	if err != nil {
		return nil, err
	}
	db, err := store.OpenTrusting(a.settings.Services.MySQLDSN, roots)
	if err == nil {
		db.UseSecrets(a.settings.Mail.Secret, a.settings.Serve.OldSecrets...)
		a.closers = append(a.closers, func() { _ = db.Close() })
	}
	return db, err
}

// openStore opens MySQL and checks that its schema is this binary's. The shared settings are the installation's
// from then on, so call it before reading them.
func (a *app) openStore(ctx context.Context) (*store.Store, error) {
	db, err := a.dialStore()
	if err != nil {
		return nil, err
	}
	if err := a.connect(ctx, func() error { return db.CheckSchema(ctx) }); err != nil {
		return nil, err
	}
	a.sealKey(ctx, db)
	return db, a.follow(ctx, db)
}

// sealKey keys the hashes of the forgotten, and follows a change of the secret. Most work needs no key, and the rest
// fails without it, so a failure here is only a warning.
func (a *app) sealKey(ctx context.Context, db *store.Store) {
	if err := db.Forgotten.SealKey(ctx); err != nil {
		a.log.Warn("the key of the forgotten is not sealed with this secret", "error", err)
	}
}

func (a *app) openSolr() (*solr.Client, error) {
	if err := a.settings.Require("solr-urls"); err != nil {
		return nil, err
	}
	s := &a.settings.Services
	roots, err := readRoots(s.SolrCAFile, "Solr's CA file")
	if err != nil {
		return nil, err
	}
	index, err := solr.New(solr.Config{
		URLs: s.SolrURLs, Collection: s.SolrCollection, Shards: s.SolrShards, Replicas: s.SolrReplicas,
		TLS: &tls.Config{RootCAs: roots},
	})
	if err == nil {
		a.closers = append(a.closers, index.Close)
	}
	return index, err
}

func (a *app) temporalOptions() (options client.Options, err error) {
	if !a.settings.Local {
		request := envconfig.LoadClientOptionsRequest{DisableFile: true}
		if options, err = envconfig.LoadClientOptions(request); err != nil {
			return options, fmt.Errorf("reading Temporal's variables: %w", err)
		}
	}
	options.HostPort, options.Namespace = a.settings.Services.TemporalAddress, a.settings.Services.TemporalNamespace
	options.Logger = log.NewStructuredLogger(a.log)
	if !tracing.On() {
		return options, nil
	}
	traced, err := opentelemetry.NewTracingInterceptor(opentelemetry.TracerOptions{DisableBaggage: true})
	options.Interceptors = append(options.Interceptors, traced)
	return options, err
}

func (a *app) openTemporal(ctx context.Context) (client.Client, error) {
	if err := a.settings.Require("temporal-address"); err != nil {
		return nil, err
	}
	options, err := a.temporalOptions()
	if err != nil {
		return nil, err
	}
	var temporal client.Client
	if err := a.connect(ctx, func() (err error) {
		if temporal, err = client.DialContext(ctx, options); err != nil {
			return fmt.Errorf("reaching Temporal at %s: %w", options.HostPort, err)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	a.closers = append(a.closers, temporal.Close)
	return temporal, nil
}

// openStarter connects to MySQL and Temporal, and refuses a namespace that is another database's.
func (a *app) openStarter(ctx context.Context) (*starter.Starter, error) {
	s, err := a.dialStarter(ctx)
	if err != nil {
		return nil, err
	}
	return s, a.connect(ctx, func() error { return s.ClaimNamespace(ctx) })
}

// dialStarter is openStarter for a command that starts no work.
func (a *app) dialStarter(ctx context.Context) (*starter.Starter, error) {
	db, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	temporal, err := a.openTemporal(ctx)
	if err != nil {
		return nil, err
	}
	return &starter.Starter{Temporal: temporal, Store: db, Settings: a.settings}, nil
}

// openLazyStarter is openStarter for a command whose work in MySQL must be done even while Temporal is down.
func (a *app) openLazyStarter(ctx context.Context) (*starter.Starter, error) {
	db, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	if s, err := a.lazyStarter(db); s != nil || err != nil {
		return s, err
	}
	return a.openStarter(ctx) // It says which setting is missing.
}

// lazyStarter connects to Temporal when it is first used, since opt-out links must work while Temporal is down.
// It returns nil where the settings name no Temporal.
func (a *app) lazyStarter(db *store.Store) (*starter.Starter, error) {
	if a.settings.Services.TemporalAddress == "" {
		return nil, nil
	}
	options, err := a.temporalOptions()
	if err != nil {
		return nil, err
	}
	temporal, err := client.NewLazyClient(options)
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, temporal.Close)
	s := &starter.Starter{Temporal: temporal, Store: db, Settings: a.settings}
	s.ClaimLazily()
	return s, nil
}

// openRun opens MySQL, and returns the latest published run.
func (a *app) openRun(ctx context.Context) (*store.Store, *scout.Run, error) {
	db, err := a.openStore(ctx)
	if err != nil {
		return nil, nil, err
	}
	run, err := db.Runs.CurrentRun(ctx)
	if errors.Is(err, sqldb.ErrNotFound) {
		err = errors.New("no run has been published yet: run `scoutmail match`")
	}
	return db, run, err
}
