package e2e

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"scoutmail/internal/delivery"
	"scoutmail/internal/optout"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/synthetic"
)

var decidedSlots = flag.Int("decided-slots", 2, "slots whose decisions BenchmarkLeaving stores; a month has 60")

const (
	unsubscribeInterval = time.Second / 100
	// mostUnsubscribes ends the load after ten minutes.
	mostUnsubscribes = 60_000
)

// BenchmarkLeaving times forgetting, and unsubscribes under load. Either part can run alone.
func BenchmarkLeaving(b *testing.B) {
	sink := relaytest.Start(b, relaytest.Options{CountOnly: true})
	s := newSite(b, senderEnv(sink.URL())...)
	market := s.loadSynthetic(*benchJobs)
	s.timeMatch("first run")
	s.part(b, "forget", func(s *site, b *testing.B) { s.timeForgetting(b, market) })
	s.part(b, "unsubscribe", func(s *site, b *testing.B) { s.timeUnsubscribes(b, market) })
}

// timeForgetting forgets 5 people and then 500, from three kept runs and 90 days of history.
func (s *site) timeForgetting(b *testing.B, market *synthetic.Market) {
	s.change(market, 0)
	s.timeMatch("next day")
	s.loadHistory(market)
	s.change(market, 1)
	match := s.timeMatch("next day with history").took
	s.storeDecisions()

	took := map[int]time.Duration{}
	for round, people := range []int{5, 500} {
		// The two groups are spread over all the numbers, and have nobody in common.
		step := 2 * max(market.Candidates/people/2, 1)
		ids := records(round, market.Candidates, step, func(i int) string { return market.Candidate(i).ID })
		file := s.write("leaving.csv", "candidate_id\n"+strings.Join(ids[:people], "\n"))
		s.settle()
		worker := s.worker()
		worker.awaitStderr(b, "the worker is ready", "Started Worker")
		began, logged := time.Now(), s.binaryLogBytes()
		s.ok("forget", "--file", file)
		took[people] = time.Since(began)
		b.ReportMetric(took[people].Seconds(), fmt.Sprint(people, "-people-s"))
		b.ReportMetric((s.binaryLogBytes()-logged)/1e6, fmt.Sprint(people, "-people-binlog-MB"))
		b.ReportMetric(worker.peakMiB(), fmt.Sprint(people, "-people-worker-MiB"))
		worker.signal(syscall.SIGTERM)
		worker.exits(0)
	}
	b.ReportMetric(took[500].Seconds()/match.Seconds(), "500-x-match")
	b.ReportMetric(took[500].Seconds()/took[5].Seconds(), "500-x-5")
}

// storeDecisions plans a slot and cancels it, and copies its decisions to earlier dates.
func (s *site) storeDecisions() {
	ctx, run := s.t.Context(), s.currentRun()
	key := scout.SlotKey{Date: run.Date, Name: "planned"}
	_, err := s.store.Ledger.OpenSlot(ctx, key, time.Now().Add(time.Hour))
	must(s.t, err)
	slots := delivery.Slots{Planner: delivery.Planner{Store: s.store, JobsPerMail: 3}}
	must(s.t, slots.Write(ctx, key, run.ID))
	must(s.t, s.store.Ledger.CancelSlot(ctx, key))
	db := s.sql()
	for ago := 1; ago < *decidedSlots; ago++ {
		db.MustExec(`INSERT INTO decisions (trial, date, slot, page, packed)
			SELECT trial, date - INTERVAL ? DAY, slot, page, packed FROM decisions WHERE date = ?`,
			ago, run.Date.String())
	}
}

// binaryLogBytes counts what all of the server's clients have written.
func (s *site) binaryLogBytes() (total float64) {
	for _, row := range rowsOf(s.t, s.sql(), `SHOW BINARY LOGS`) {
		size, err := strconv.ParseFloat(fmt.Sprint(row[1]), 64)
		must(s.t, err)
		total += size
	}
	return total
}

// timeUnsubscribes sends 100 a second for as long as a slot and an import of every candidate take.
func (s *site) timeUnsubscribes(b *testing.B, market *synthetic.Market) {
	_, public, _ := s.serve()
	links, err := optout.NewLinks(public, s.secret())
	must(b, err)
	var feed strings.Builder
	feed.WriteString("id,last_active_at\n")
	for i := range market.Candidates {
		fmt.Fprintf(&feed, "%s,%s\n", market.Candidate(i).ID, market.Today.Add(-time.Hour).Format(time.RFC3339))
	}
	s.worker().awaitStderr(b, "the worker is ready", "Started Worker")
	mail := s.start("mail", "--slot", "morning")
	load := s.start("import", "candidates", s.write("all.csv", feed.String()))

	var (
		requests sync.WaitGroup
		most     = min(mostUnsubscribes, market.Candidates)
		waits    = make([]time.Duration, most)
		failures = make([]error, most)
		sent     int
	)
	for began := time.Now(); sent < most && (!mail.ended() || !load.ended()); sent++ {
		time.Sleep(time.Until(began.Add(time.Duration(sent) * unsubscribeInterval)))
		n, i := sent, market.Candidates-1-sent
		link := links.OptOutURL(&scout.CandidateVersion{Candidate: market.Candidate(i), Num: uint32(i + 1)}, nil)
		requests.Go(func() {
			asked := time.Now()
			failures[n] = postOneClick(b.Context(), link)
			waits[n] = time.Since(asked)
		})
	}
	requests.Wait()
	load.exits(0)
	mail.exits(0)
	if failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) > 0 {
		b.Errorf("%d of %d unsubscribes were refused, the first with: %v", len(failures), sent, failures[0])
	}
	db := s.sql()
	eventually(b, "every unsubscribe is an opt-out", func() bool {
		var stored int
		must(b, db.Get(&stored, `SELECT (SELECT COUNT(*) FROM optouts)
			+ (SELECT COUNT(*) FROM erasures WHERE candidate > ?)`,
			market.Candidates-sent))
		return stored >= sent-len(failures)
	})
	waits = waits[:sent]
	slices.Sort(waits)
	b.ReportMetric(float64(sent), "unsubscribes")
	b.ReportMetric(float64(len(failures)), "refused")
	b.ReportMetric(float64(waits[sent*99/100].Milliseconds()), "p99-ms")
	b.ReportMetric(float64(waits[sent-1].Milliseconds()), "slowest-ms")
}

func postOneClick(ctx context.Context, link string) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, link, strings.NewReader(oneClick))
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if _, err = io.Copy(io.Discard, reply.Body); err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("the reply is %s", reply.Status)
	}
	return err
}
