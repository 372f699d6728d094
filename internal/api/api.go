// Package api serves JSON to a platform's own site and tools. Its OpenAPI specification is generated from the types
// and operations here.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/sqldb"
)

const (
	// Prefix starts every path that the API answers.
	Prefix = "/api/"
	base   = Prefix + "v1"

	// requestLimit ends a request before the server stops writing its reply.
	requestLimit = 50 * time.Second
	// atOnce is how many requests for one operation are served together. The others wait, with their bodies unread.
	atOnce    = 8
	warmEvery = 10 * time.Second
)

// Options are what an API is made of.
type Options struct {
	Store     *store.Store
	Explainer *explain.Drafts
	Zone      *time.Location
	Currency  scout.Currency
	// Matching has the aliases by which keywords are read.
	Matching scout.MatchSettings
	// Rate is how many requests a second each token may make.
	Rate int
	Log  *slog.Logger
}

// API is an http.Handler for the paths under Prefix.
type API struct {
	Options
	mux   *http.ServeMux
	huma  huma.API
	rates rates
}

// New returns an API. Warm keeps it quick.
func New(options Options) *API {
	a := &API{Options: options, mux: http.NewServeMux()}
	a.huma = humago.New(a.mux, newConfig())
	a.addRecords()
	a.addAudience()
	a.addMatches()
	a.addResults()
	a.addStatus()
	a.addSpecification()
	return a
}

// Warm keeps the latest run in memory for as long as there are tokens, until ctx is done.
func (a *API) Warm(ctx context.Context) {
	for {
		if err := a.warm(ctx); err != nil && !errors.Is(err, sqldb.ErrNotFound) && ctx.Err() == nil {
			a.Log.Warn("the API could not load the latest run", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(warmEvery):
		}
	}
}

func (a *API) warm(ctx context.Context) error {
	tokens, err := a.Store.Tokens.List(ctx)
	if err != nil || len(tokens) == 0 {
		return err
	}
	run, err := a.Store.Runs.CurrentRun(ctx)
	if err != nil {
		return err
	}
	return a.Explainer.WarmDrafts(ctx, run)
}

// reply is a body and its status, in the form that huma takes.
type reply[B any] struct {
	Status int
	Body   *B
}

// statusOwner is a body that decides its reply's status.
type statusOwner interface{ status() int }

// add serves an operation to those who have at least a role, and returns its part of the specification.
func add[I, B any](
	a *API, role scout.Access, op huma.Operation, handle func(context.Context, *I) (*B, error),
) *huma.Operation {
	op.Path = base + op.Path
	op.Description += "\n\nThe least role that may call it is " + string(role) + "."
	op.Errors = append(op.Errors, http.StatusUnauthorized, http.StatusForbidden, http.StatusUnprocessableEntity,
		http.StatusTooManyRequests, http.StatusServiceUnavailable)
	if op.Method == http.MethodPost {
		op.BodyReadTimeout = 30 * time.Second
		op.Errors = append(op.Errors, http.StatusBadRequest, http.StatusRequestTimeout,
			http.StatusRequestEntityTooLarge)
	}
	op.Middlewares = huma.Middlewares{a.admit(role)}
	huma.Register(a.huma, op, func(ctx context.Context, in *I) (*reply[B], error) {
		body, err := handle(ctx, in)
		if err != nil {
			return nil, a.problemOf(ctx, op.OperationID, err)
		}
		if owner, decides := any(body).(statusOwner); decides {
			return &reply[B]{owner.status(), body}, nil
		}
		return &reply[B]{http.StatusOK, body}, nil
	})
	path := a.huma.OpenAPI().Paths[op.Path]
	if op.Method == http.MethodPost {
		return path.Post
	}
	return path.Get
}

// currentRun returns the run that all answers about matches come from.
func (a *API) currentRun(ctx context.Context) (*scout.Run, error) {
	run, err := a.Store.Runs.CurrentRun(ctx)
	if errors.Is(err, sqldb.ErrNotFound) {
		return nil, huma.Error409Conflict("no match has been published yet")
	}
	return run, err
}

func enumOf[Name ~string](names []Name) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, name := range names {
		schema.Enum = append(schema.Enum, string(name))
	}
	return schema
}
