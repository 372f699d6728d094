package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"go.temporal.io/sdk/client"

	"scoutmail/internal/localstack"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/testbed"
)

var (
	faultCount = flag.Int("faults", 0, "how many random faults TestResilience lands (default: a short fixed list)")
	faultSeed  = flag.Uint64("seed", 1, "seed of TestResilience's market and faults")
	faultKinds = flag.String("fault-kinds", "", "a regular expression that the names of the random faults must match")
)

const (
	faultsPerRound = 40
	// chaosConnections bounds the mail that one worker has in flight.
	chaosConnections = 4
)

// TestResilience holds disturbed runs against an undisturbed one, on services of its own.
func TestResilience(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	if !t.Run("undisturbed", l.takeReference) {
		return
	}
	t.Run("faults", l.landFaults)
	t.Run("two Solr nodes", l.loseASolrNode)
}

// lab is a private stack, a market, and what an undisturbed day makes of it.
type lab struct {
	stack *localstack.Stack
	localstack.Endpoints
	zone   *time.Location
	market *matchtest.Market
	sites  int
	// otherDSN is the database of another installation.
	otherDSN string

	shortlists, audiences string
	deliveries            [][]string
}

func newLab(t *testing.T) *lab {
	l := &lab{stack: testbed.Private(t, localstack.MySQL, localstack.Solr, localstack.Temporal)}
	var err error
	l.Endpoints, err = l.stack.Endpoints()
	must(t, err)
	// It is about noon there, so every round has the same date.
	l.zone, err = time.LoadLocation(fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12))
	must(t, err)

	// Each job is a chunk, and has a keyword of its own, so any answer that Solr loses changes the shortlists.
	g, room := matchtest.NewGenerator(*faultSeed, time.Now().In(l.zone)), min(*faultCount, faultsPerRound)
	l.market = g.Market(50+room, 300+10*room)
	for i := range l.market.Jobs {
		word := fmt.Sprintf("word%c%cx", 'a'+i/26, 'a'+i%26)
		l.market.Jobs[i].Scout.Keywords += " " + word
		for n := range l.market.Candidates {
			if g.IntN(3) > 0 {
				l.market.Candidates[n].Resume += ", " + word
			}
		}
	}
	return l
}

// site returns a new database with the market in it. Sites use the namespace and the collection in turn.
func (l *lab) site(t *testing.T, env ...string) *site {
	dsn, err := mysql.ParseDSN(l.MySQLDSN)
	must(t, err)
	l.sites++
	dsn.DBName = fmt.Sprint("site", l.sites)
	s := &site{
		t: t, dsn: l.MySQLDSN, solrURL: l.SolrURL, collection: "candidates",
		temporalAddress: l.TemporalAddress, namespace: "default",
	}
	s.freeNamespace()
	_, err = s.sql().Exec("CREATE DATABASE " + dsn.DBName)
	must(t, err)
	s.dsn = dsn.FormatDSN()
	s.open(append(env, "SCOUTMAIL_TIME_ZONE="+l.zone.String())...).load(l.market)
	return s
}

// freeNamespace deletes the schedules by which the last site owns the namespace. A namespace for each site would not
// do, since only the default one is there again after Temporal has lost its data.
func (s *site) freeNamespace() {
	ctx, schedules := s.t.Context(), s.temporal().ScheduleClient()
	eventually(s.t, "the namespace has no schedule", func() bool {
		time.Sleep(200 * time.Millisecond)
		listed, err := schedules.List(ctx, client.ScheduleListOptions{})
		must(s.t, err)
		empty := true
		for listed.HasNext() {
			entry, err := listed.Next()
			must(s.t, err)
			empty = false
			_ = schedules.GetHandle(ctx, entry.ID).Delete(ctx) // The list lags, so it may be gone already.
		}
		return empty
	})
}

func (l *lab) takeReference(t *testing.T) {
	relay := relaytest.Start(t, relaytest.Options{CountOnly: true})
	s := l.site(t, senderEnv(relay.URL())...)
	s.worker()
	s.ok("run", "--slot", "morning")
	s.awaitNoWorkflow()
	l.shortlists, l.audiences = s.ok("export", "shortlists"), s.ok("export", "audiences")
	l.deliveries = s.export("deliveries")
	pairs := strings.Count(l.shortlists, "\n")
	if pairs < len(l.market.Candidates) || relay.Total() < len(l.market.Candidates)/2 {
		t.Fatalf("%d pairs and %d mails prove little", pairs, relay.Total())
	}
}

func (l *lab) wantSameResults(s *site) {
	s.t.Helper()
	if s.ok("export", "shortlists") != l.shortlists || s.ok("export", "audiences") != l.audiences {
		s.t.Error("the shortlists or the audiences differ from the undisturbed run's")
	}
}

// wantSameMail checks that the plan is the undisturbed one, and that the ledger tells the truth about the relay.
// It returns how many mails a dead or frozen sender left in doubt or unsent.
func (l *lab) wantSameMail(s *site, relay *relaytest.Server) (lost int) {
	s.t.Helper()
	wantNoSecondCopy(s.t, relay)
	rows := s.export("deliveries")
	if len(rows) != len(l.deliveries) {
		s.t.Fatalf("%d jobs were planned, want %d", len(rows), len(l.deliveries))
	}
	states := map[string]string{}
	for i, row := range rows {
		want := l.deliveries[i]
		if !slices.Equal(row[:4], want[:4]) || row[4] != want[4] && row[4] != "unknown" && row[4] != "expired" {
			s.t.Fatalf("a delivery is %v, want %v", row, want)
		}
		states[row[2]] = row[4]
	}
	arrived, accounted := map[string]bool{}, 0
	for recipient := range relay.Counts() {
		arrived[scout.Address(recipient)] = true
	}
	for _, c := range l.market.Candidates {
		state, got := states[c.ID], arrived[scout.Address(c.Email)]
		if state == "sent" && !got {
			s.t.Errorf("the mail of %s is sent, but the relay lacks it", c.ID)
		}
		if got && (state == "sent" || state == "unknown") {
			accounted++
		}
		if state == "unknown" || state == "expired" {
			lost++
		}
	}
	if accounted != relay.Total() {
		s.t.Errorf("the relay has %d mails, and the ledger accounts for %d", relay.Total(), accounted)
	}
	return lost
}

// record is what the rounds add up to.
type record struct {
	landed      map[string]int
	mails, lost int
	// resumes leaves out the kills that a restart of a service followed too closely.
	resumes, drains []time.Duration
}

// landFaults plays rounds until every fault has landed. One that misses its run is tried again in the next.
func (l *lab) landFaults(t *testing.T) {
	waiting, total := shortList(), &record{landed: map[string]int{}}
	if *faultCount > 0 {
		waiting = randomGroups(rand.New(rand.NewPCG(*faultSeed, 1)), *faultCount, regexp.MustCompile(*faultKinds))
		l.otherDSN = l.site(t).dsn
	}
	rounds, landed := 0, 0
	for idle := 0; len(waiting) > 0; {
		if rounds++; idle == 3 {
			t.Fatalf("these never land: %v", waiting)
		}
		var now, missed []faultGroup
		for size := 0; len(waiting) > 0 && size < faultsPerRound; waiting = waiting[1:] {
			now, size = append(now, waiting[0]), size+len(waiting[0].faults)
		}
		if !t.Run(fmt.Sprint("round ", rounds), func(t *testing.T) { missed = l.newRound(t, total).play(now) }) {
			return
		}
		waiting = append(waiting, missed...)
		before := landed
		landed = 0
		for _, count := range total.landed {
			landed += count
		}
		if landed == before {
			idle++
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(total.landed)) {
		t.Logf("%4d %s", total.landed[kind], kind)
	}
	t.Logf("%d faults in %d rounds: the same shortlists; %d mails, none twice, %d unknown or expired",
		landed, rounds, total.mails, total.lost)
	t.Logf("a killed worker's chunk was under way again after %s", spread(total.resumes))
	t.Logf("a worker drained in %s", spread(total.drains))
}

func spread(times []time.Duration) string {
	if len(times) == 0 {
		return "(not measured)"
	}
	slices.Sort(times)
	median, worst := times[len(times)/2].Seconds(), times[len(times)-1].Seconds()
	return fmt.Sprintf("%.1f s at the median and %.1f s at worst, of %d", median, worst, len(times))
}
