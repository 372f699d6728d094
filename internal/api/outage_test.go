package api

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/delivery"
	"scoutmail/internal/explain"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store/tokens"
	"scoutmail/internal/testbed"
)

// with returns another server of the same site.
func (s *site) with(change func(*Options)) *site {
	options, other := s.Options, *s
	change(&options)
	other.API = New(options)
	return &other
}

func wantRetry(t *testing.T, reply *httptest.ResponseRecorder, cause string) {
	t.Helper()
	assert.Equal(t, "5", reply.Header().Get("Retry-After"))
	assert.Contains(t, decode[huma.ErrorModel](t, reply).Detail, cause)
}

func (s *site) testMySQLDown(t *testing.T) {
	// A connection is cut at any statement that has this text.
	var cutAt atomic.Pointer[string]
	cutAt.Store(new("api_tokens"))
	dsn := testbed.Tap(t, s.dsn, func(statement []byte) (pass, cut bool) {
		cut = strings.Contains(string(statement), *cutAt.Load())
		return !cut, cut
	})
	broken := s.with(func(o *Options) { o.Store = openStore(t, dsn) })
	optOut := call{path: "/records/optouts", body: `[{"candidate_id": "c6"}]`}
	for text, c := range map[string]call{
		"api_tokens":             {path: "/slots"},
		"FROM runs":              {path: "/runs"},
		"INSERT INTO optouts":    optOut,
		"INSERT INTO catalogues": {path: "/records/fields", body: `[{"name": "cut", "of": "job", "type": "number"}]`},
	} {
		cutAt.Store(&text)
		wantRetry(t, broken.send(t, http.StatusServiceUnavailable, c), "MySQL is down")
	}
	cutAt.Store(new("no statement has this"))
	assert.Equal(t, 1, decode[Imported](t, broken.send(t, http.StatusOK, optOut)).Added)
}

func (s *site) testSolrDown(t *testing.T) {
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer down.Close()
	index, err := solr.New(solr.Config{URLs: []string{down.URL + "/solr"}, Collection: "down"})
	require.NoError(t, err)
	broken := s.with(func(o *Options) {
		o.Explainer = explain.New(delivery.Planner{Store: s.Store}).WithDrafts(index, s.Currency)
	})
	unseen := call{path: "/audience", body: `{"company_id": "acme", "scout_keywords": "Fortran"}`}
	wantRetry(t, broken.send(t, http.StatusServiceUnavailable, unseen), "Solr is down")
	assert.NotZero(t, broken.audienceOf(t, `{"company_id": "acme"}`).Matched)
}

func (s *site) testTooBusy(t *testing.T) {
	ctx := context.WithValue(t.Context(), callerKey{}, caller{Token: tokens.Token{Role: scout.Platform}})
	post := func(ctx context.Context, body io.Reader) (*http.Request, *httptest.ResponseRecorder) {
		request := httptest.NewRequestWithContext(ctx, http.MethodPost, base+"/audience", body)
		reply := httptest.NewRecorder()
		s.mux.ServeHTTP(reply, request)
		return request, reply
	}
	var served sync.WaitGroup
	t.Cleanup(served.Wait)
	for range atOnce {
		body, sender := io.Pipe()
		t.Cleanup(func() { _ = sender.Close() })
		served.Go(func() { post(ctx, body) })
		// This returns once the request is being served.
		_, err := io.WriteString(sender, "{")
		require.NoError(t, err)
	}
	ended, end := context.WithCancel(ctx)
	end()
	request, reply := post(ended, strings.NewReader("{}"))
	s.check(t, http.StatusServiceUnavailable, request, reply)
	wantRetry(t, reply, "too busy")
	s.send(t, http.StatusOK, call{path: "/runs"})
}
