package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/go-sql-driver/mysql"
	"golang.org/x/time/rate"

	"scoutmail/internal/localstack"
	"scoutmail/internal/testbed"
)

// wiring is what lies between a round's processes and the services: toxiproxy before each, and before that a
// proxy that reads MySQL's statements and one that reads Solr's requests.
type wiring struct {
	links      map[localstack.Service]*link
	solrFront  string
	solrProxy  http.Handler
	statements traps[statementTrap]
	requests   traps[http.HandlerFunc]
	slowChunks atomic.Bool
	chunkPace  *rate.Limiter
}

// link is toxiproxy before a service. It has one fault at a time.
type link struct {
	proxy *toxiproxy.Proxy
	addr  string
	busy  sync.Mutex
}

func newWiring(s *site) *wiring {
	dsn, err := mysql.ParseDSN(s.dsn)
	must(s.t, err)
	solr, err := url.Parse(s.solrURL)
	must(s.t, err)
	w := &wiring{links: map[localstack.Service]*link{}, chunkPace: rate.NewLimiter(1.5, 1)}
	for service, addr := range map[localstack.Service]string{
		localstack.MySQL: dsn.Addr, localstack.Solr: solr.Host, localstack.Temporal: s.temporalAddress,
	} {
		proxy := toxiproxyTo(s.t, addr)
		w.links[service] = &link{proxy: proxy, addr: proxy.Listen}
	}
	w.solrProxy = proxyTo(s.t, "http://"+w.links[localstack.Solr].addr)
	front := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		run := func(handle http.HandlerFunc) { handle(reply, request) }
		if !w.requests.trigger(request.URL.Path+" "+request.Method, nil, run) {
			w.solrProxy.ServeHTTP(reply, request)
		}
	}))
	s.t.Cleanup(front.Close)
	w.solrFront = front.URL + "/solr"
	return w
}

// flags connect one process through the wiring. see is shown its statements, as in testbed.Tap.
func (r *round) flags(see func(statement string) (pass, cut bool)) []string {
	dsn, err := mysql.ParseDSN(r.dsn)
	must(r.t, err)
	dsn.Addr = r.links[localstack.MySQL].addr
	tapped := testbed.Tap(r.t, dsn.FormatDSN(), func(statement []byte) (pass, cut bool) {
		return see(string(statement))
	})
	return []string{
		"--mysql-dsn", tapped,
		"--solr-urls", r.solrFront, "--temporal-address", r.links[localstack.Temporal].addr,
		"--match-slots", "3", "--smtp-connections", fmt.Sprint(chaosConnections),
	}
}

// loseEachReplyOnce cuts a command off at each kind of statement, from the first of a match on.
func loseEachReplyOnce() func(string) (pass, cut bool) {
	var (
		begun atomic.Bool
		seen  sync.Map
	)
	return func(statement string) (pass, cut bool) {
		if strings.Contains(statement, "folded_changes") {
			begun.Store(true)
		}
		if !begun.Load() {
			return true, false
		}
		_, again := seen.LoadOrStore(statement, true)
		return true, !again && strings.HasPrefix(statement, "SELECT")
	}
}

var (
	chunkBegins  = regexp.MustCompile(`FROM run_steps WHERE run_id = 1 AND stage = 'score' AND n = (\d+)`)
	chunkIsSaved = regexp.MustCompile(`(?s)^INSERT INTO run_steps.*'score', (\d+),`)
	chunkResults = regexp.MustCompile(`^INSERT INTO audiences .*?VALUES\s*\(1,\s*(\d+),`)
)

func chunkIn(statement string, pattern *regexp.Regexp) (n int, found bool) {
	match := pattern.FindStringSubmatch(statement)
	if match == nil {
		return 0, false
	}
	n, err := strconv.Atoi(match[1])
	return n, err == nil
}

// statementTrap is called before a worker's statement reaches MySQL.
type statementTrap func(m *member, statement string) (pass, cut bool)

// see follows a worker's chunks by its statements, and triggers the traps.
func (r *round) see(m *member, statement string) (pass, cut bool) {
	r.mu.Lock()
	if n, begins := chunkIn(statement, chunkBegins); begins {
		if o, orphaned := r.orphans[n]; orphaned && o.outages%2 == 0 && o.outages == r.outages.Load() {
			r.total.resumes = append(r.total.resumes, time.Since(o.since))
		}
		delete(r.orphans, n)
	}
	n, saves := chunkIn(statement, chunkIsSaved)
	if saves {
		r.scorings++
		if at, done := r.scoredAt[n]; done && at.Before(m.hiredAt) {
			r.t.Errorf("a new worker did chunk %d again", n)
		}
	}
	harmed := m.harmed
	r.mu.Unlock()
	if saves && r.slowChunks.Load() {
		time.Sleep(r.chunkPace.Reserve().Delay())
	}
	if pass = true; !harmed {
		r.statements.trigger(statement, m, func(trap statementTrap) { pass, cut = trap(m, statement) })
	}
	return pass, cut
}

// traps each wait for some text to pass, and trigger once.
type traps[F any] struct {
	mu  sync.Mutex
	set []*trap[F]
}

type trap[F any] struct {
	text string
	// only is nil if any worker will do.
	only      *member
	action    F
	triggered chan struct{}
}

// add sets a trap, and returns what waits until it is triggered or ctx is done.
func (ts *traps[F]) add(text string, only *member, action F) (await func(ctx context.Context) time.Time) {
	t := &trap[F]{text, only, action, make(chan struct{})}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.set = append(ts.set, t)
	return func(ctx context.Context) time.Time {
		select {
		case <-t.triggered:
		case <-ctx.Done():
			if ts.take(func(other *trap[F]) bool { return other == t }) != nil {
				return time.Time{}
			}
			<-t.triggered
		}
		return time.Now()
	}
}

func (ts *traps[F]) take(fits func(*trap[F]) bool) *trap[F] {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	i := slices.IndexFunc(ts.set, fits)
	if i < 0 {
		return nil
	}
	t := ts.set[i]
	ts.set = slices.Delete(ts.set, i, i+1)
	return t
}

// trigger calls run with the action of the oldest trap that fits, if there is one.
func (ts *traps[F]) trigger(text string, from *member, run func(F)) bool {
	t := ts.take(func(t *trap[F]) bool { return strings.Contains(text, t.text) && (t.only == nil || t.only == from) })
	if t != nil {
		defer close(t.triggered)
		run(t.action)
	}
	return t != nil
}
