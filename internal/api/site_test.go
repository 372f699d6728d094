package api

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/config"
	"scoutmail/internal/delivery"
	"scoutmail/internal/explain"
	"scoutmail/internal/pipeline"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var tester = audit.Staff{Actor: "tester"}

// site is an API on real services, with a token for each role, named after it.
type site struct {
	*API
	pipeline *pipeline.Pipeline
	tokens   map[scout.Access]string
	dsn      string
}

func newSite(t *testing.T) *site {
	dsn, settings := testbed.MySQL(t), config.New()
	db := openStore(t, dsn)
	require.NoError(t, db.Migrate(t.Context()))
	url, collection := testbed.Solr(t)
	index, err := solr.New(solr.Config{URLs: []string{url}, Collection: collection})
	require.NoError(t, err)
	require.NoError(t, index.Migrate(t.Context()))
	explainer := explain.New(delivery.Planner{Store: db, JobsPerMail: 3}).WithDrafts(index, settings.Currency)
	s := &site{pipeline: pipeline.New(db, index), tokens: map[scout.Access]string{}, dsn: dsn}
	s.API = New(Options{
		Store: db, Explainer: explainer, Zone: settings.Zone, Currency: settings.Currency,
		Matching: settings.MatchSettings(), Rate: 1000, Log: slog.New(slog.DiscardHandler),
	})
	for _, role := range []scout.Access{scout.Viewer, scout.Support, scout.Operator, scout.Platform} {
		s.tokens[role], err = db.Tokens.Create(t.Context(), tester, string(role), role)
		require.NoError(t, err)
	}
	return s
}

func openStore(t *testing.T, dsn string) *store.Store {
	db, err := store.Open(dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func unwatched(int, int) {}

// match does the steps of a run, with no Temporal.
func (s *site) match(t *testing.T) {
	ctx, p := t.Context(), s.pipeline
	done := func(_ scout.Step, err error) { require.NoError(t, err) }
	run, err := p.Freeze(ctx, rand.Text(), scout.DateOf(time.Now(), s.Zone), s.Matching)
	require.NoError(t, err)
	done(p.IndexRun(ctx, run.ID, unwatched))
	done(p.Prepare(ctx, run.ID))
	run, err = s.Store.Runs.Run(ctx, run.ID)
	require.NoError(t, err)
	for n := range run.Chunks {
		done(p.Search(ctx, run.ID, n))
		done(p.Score(ctx, run.ID, n, unwatched))
	}
	for n := range run.Ranges {
		done(p.Rank(ctx, run.ID, n))
	}
	require.NoError(t, s.Store.Runs.Publish(ctx, run.ID))
}

// call is a request. It is a POST if it has a body, and has the platform's token unless it gives another.
type call struct{ path, body, token, language string }

// send makes a request, and checks the reply against the specification.
func (s *site) send(t *testing.T, status int, c call) *httptest.ResponseRecorder {
	t.Helper()
	method, body := http.MethodGet, io.Reader(nil)
	if c.body != "" {
		method, body = http.MethodPost, strings.NewReader(c.body)
	}
	if c.token == "" {
		c.token = s.tokens[scout.Platform]
	}
	request, reply := httptest.NewRequestWithContext(t.Context(), method, base+c.path, body), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Accept-Language", c.language)
	s.ServeHTTP(reply, request)
	s.check(t, status, request, reply)
	return reply
}

// check holds a reply against its status and the specification.
func (s *site) check(t *testing.T, status int, request *http.Request, reply *httptest.ResponseRecorder) {
	t.Helper()
	require.Equal(t, status, reply.Code, "%s: %s", request.URL, reply.Body)
	method := request.Method
	_, pattern := s.mux.Handler(request)
	path := s.huma.OpenAPI().Paths[strings.TrimPrefix(pattern, method+" ")]
	if path == nil {
		return
	}
	op := map[string]*huma.Operation{http.MethodGet: path.Get, http.MethodPost: path.Post}[method]
	described := op.Responses[strconv.Itoa(status)]
	require.NotNil(t, described, "%s does not list the status %d", pattern, status)
	content := described.Content[reply.Header().Get("Content-Type")]
	require.NotNil(t, content, "%s does not list %s for %d", pattern, reply.Header().Get("Content-Type"), status)
	var result huma.ValidateResult
	huma.Validate(s.huma.OpenAPI().Components.Schemas, content.Schema, huma.NewPathBuffer(nil, 0),
		huma.ModeReadFromServer, *decode[any](t, reply), &result)
	require.Empty(t, result.Errors, "%s: %s", request.URL, reply.Body)
}

func decode[B any](t *testing.T, reply *httptest.ResponseRecorder) *B {
	t.Helper()
	body := new(B)
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), body))
	return body
}

func (s *site) put(t *testing.T, kind string, records ...string) {
	t.Helper()
	s.send(t, http.StatusOK, call{path: "/records/" + kind, body: "[" + strings.Join(records, ",") + "]"})
}

func (s *site) audienceOf(t *testing.T, job string) *explain.Audience {
	t.Helper()
	return decode[explain.Audience](t, s.send(t, http.StatusOK, call{path: "/audience", body: job}))
}
