package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/go-sql-driver/mysql"
	"github.com/rs/zerolog"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/workflows"
)

const matchSlots = `worker_slots{queue="scoutmail-match"}`

func toxiproxyTo(t testing.TB, addr string) *toxiproxy.Proxy {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(server, addr, "127.0.0.1:0", addr)
	must(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return proxy
}

func TestAWorkerWaitsForAnAbsentServiceAndBacksOffFromASlowOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	dsn, err := mysql.ParseDSN(s.dsn)
	must(t, err)
	solr, err := url.Parse(s.solrURL)
	must(t, err)
	proxies := map[string]*toxiproxy.Proxy{"MySQL": toxiproxyTo(t, dsn.Addr), "Solr": toxiproxyTo(t, solr.Host)}
	dsn.Addr, solr.Host = proxies["MySQL"].Listen, proxies["Solr"].Listen
	temporal := toxiproxyTo(t, s.temporalAddress)
	temporal.Stop()
	proxies["MySQL"].Stop()
	flags := []string{
		"--mysql-dsn", dsn.FormatDSN(), "--solr-urls", solr.String(), "--temporal-address", temporal.Listen,
		"--match-slots", "2",
	}
	worker, stopped := s.worker(append(flags, "--worker-addr", "127.0.0.1:0")...), s.worker(flags...)
	stopped.awaitLog("reaching MySQL")
	stopped.signal(syscall.SIGTERM)
	stopped.exits(0)
	worker.awaitLog("reaching MySQL")
	must(t, proxies["MySQL"].Start())
	worker.awaitLog("reaching Temporal")
	must(t, temporal.Start())
	pages := worker.pages()
	wantStatus(t, http.StatusOK, http.MethodGet, pages+"/readyz")

	for service, proxy := range proxies {
		throttled := `worker_throttled{dependency="` + service + `"}`
		const latency = `{"name": "slow", "type": "latency", "attributes": {"latency": 400}}`
		_, err := proxy.Toxics.AddToxicJson(strings.NewReader(latency))
		must(t, err)
		awaitMetric(t, pages, throttled, 1)
		awaitMetric(t, pages, matchSlots, 1)
		worker.awaitStderr(t, "the reason is logged", service+" answers in ")
		must(t, proxy.Toxics.RemoveToxic(t.Context(), "slow"))
		awaitMetric(t, pages, throttled, 0)
		awaitMetric(t, pages, matchSlots, 2)
	}
	proxies["Solr"].Stop()
	awaitMetric(t, pages, `problem{cause="solr_down",part="solr"}`, 1)
	wantStatus(t, http.StatusServiceUnavailable, http.MethodGet, pages+"/readyz")
	wantStatus(t, http.StatusOK, http.MethodGet, pages+"/healthz")
}

func TestASaturatedMatchHoldsUpNothingElse(t *testing.T) {
	t.Parallel()
	var offered atomic.Int64
	relayOpen := make(chan struct{})
	s, relay := mailSite(t, 40, relaytest.Options{Script: func(step relaytest.Step, _ string) relaytest.Action {
		if step == relaytest.Rcpt && offered.Add(1) > 1 {
			return relaytest.Action{Wait: relayOpen}
		}
		return relaytest.Action{}
	}}, "SCOUTMAIL_SMTP_CONNECTIONS=2", "SCOUTMAIL_SMTP_TIMEOUT=3m")
	_, pages := s.watchedWorker("--match-slots", "3", "--slow-probe", "1m")
	_, public, console := s.serve()
	sending := s.start("mail", "--slot", "morning")
	eventually(t, "the first mail is out", func() bool { return relay.Total() == 1 })

	// Every scoring step now hangs in MySQL, on its connection.
	db := s.sql()
	lock, err := db.Conn(t.Context())
	must(t, err)
	defer lock.Close()
	_, err = lock.ExecContext(t.Context(), `LOCK TABLES partial_shortlists WRITE`)
	must(t, err)
	match := s.start("match", "--chunk-jobs", "1")
	eventually(t, "every match slot is stuck", func() bool {
		var blocked int
		must(t, db.Get(&blocked, `SELECT COUNT(*) FROM information_schema.processlist
			WHERE db = DATABASE() AND info LIKE 'INSERT INTO partial%'`))
		return blocked == 3
	})
	awaitBacklog(t, console, workflows.MatchQueue, "activity")
	awaitMetric(t, pages, `worker_slots_used{queue="scoutmail-match"}`, 3)

	wantStatus(t, http.StatusOK, http.MethodPost, optOutLink(t, relay.Messages()[0], public))
	if optOuts := s.export("optouts"); len(optOuts) != 1 {
		t.Fatal(optOuts)
	}
	s.ok("slot", "pause", "--slot", "morning")
	awaitMetric(t, console, `slots{status="paused"}`, 1)
	close(relayOpen)
	awaitMetric(t, pages, `worker_slots_used{queue="scoutmail-mail"}`, 0)
	if relay.Total() == 40 {
		t.Fatal("the pause stopped nothing")
	}
	s.ok("slot", "resume", "--slot", "morning")
	awaitMetric(t, console, `slots{status="finished"}`, 1)
	sending.wait()
	s.wantSlot("finished", scout.Tally{Planned: 40, Sent: 40})
	if done := s.scored(2); done != 0 {
		t.Fatalf("the match was not held up: %d chunks are done", done)
	}
	_, err = lock.ExecContext(t.Context(), `UNLOCK TABLES`)
	must(t, err)
	match.exits(0)
}
