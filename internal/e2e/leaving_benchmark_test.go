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
	"scoutmail/internal/scout"
	"scoutmail/internal/testbed"
)

var keptSlots = flag.Int("kept-slots", 60, "slots that BenchmarkFullSize stores before it forgets people")

const (
	unsubscribeInterval = time.Second / 100
	// mostUnsubscribes ends the load after ten minutes.
	mostUnsubscribes = 60_000
)

// timeForgetting forgets 5 people and then 500, from three kept runs, 90 days of history and a month's slots.
func (s *site) timeForgetting(b *testing.B, market *agingMarket) {
	s.needRuns(market, 2)
	match := s.matchWithHistory(market).took
	// Earlier parts have matched far more often than a day does, and only the daily prune drops runs.
	pruner := s.worker()
	s.ok("prune")
	pruner.signal(syscall.SIGTERM)
	pruner.exits(0)
	// The two groups are spread over all the numbers, and have nobody in common.
	var groups [][]int
	for first, people := range []int{5, 500} {
		step := 2 * max(market.Candidates/people/2, 1)
		groups = append(groups, records(first, market.Candidates, step, func(i int) int { return i })[:people])
	}
	s.storeSlots(slices.Concat(groups...))

	took := map[int]time.Duration{}
	for _, group := range groups {
		people := len(group)
		ids := records(0, people, 1, func(n int) string { return market.Candidate(group[n]).ID })
		file := s.write("leaving.csv", "candidate_id\n"+strings.Join(ids, "\n"))
		s.settle()
		worker := s.worker()
		worker.awaitStderr(b, "the worker is ready", "Started Worker")
		began, logged, before := time.Now(), s.binaryLogBytes(), s.serviceCPU()
		s.ok("forget", "--file", file)
		took[people] = time.Since(began)
		b.ReportMetric(took[people].Seconds(), fmt.Sprint(people, "-people-s"))
		b.ReportMetric((s.binaryLogBytes()-logged)/1e6, fmt.Sprint(people, "-people-binlog-MB"))
		b.ReportMetric(worker.peakMiB(), fmt.Sprint(people, "-people-worker-MiB"))
		worker.signal(syscall.SIGTERM)
		state, used := worker.exits(0).cmd.ProcessState, s.serviceCPU()
		b.Logf("%d people: CPU: worker %.1f s, Solr %.1f, MySQL %.1f", people,
			(state.UserTime() + state.SystemTime()).Seconds(), used.solr-before.solr, used.mysql-before.mysql)
	}
	b.ReportMetric(took[500].Seconds()/match.Seconds(), "500-x-match")
	b.ReportMetric(took[500].Seconds()/took[5].Seconds(), "500-x-5")
}

// storeSlots plans a slot and cancels it, and copies it to earlier dates, two to a day. A copy has all the decisions.
// It has the mails of the leavers, who are given by index, but of only a tenth of the others. An erasure finds mails by
// their key, and 11 million would take longer to copy than all the rest of the benchmark.
func (s *site) storeSlots(leavers []int) {
	ctx, run := s.t.Context(), s.currentRun()
	key := scout.SlotKey{Date: run.Date, Name: "planned"}
	planned, err := s.store.Ledger.OpenSlot(ctx, key, time.Now().Add(time.Hour))
	must(s.t, err)
	slots := delivery.Slots{Planner: delivery.Planner{Store: s.store, JobsPerMail: 3}}
	must(s.t, slots.Write(ctx, key, run.ID))
	must(s.t, s.store.Ledger.CancelSlot(ctx, key))

	db := s.sql()
	db.SetMaxOpenConns(1)
	db.MustExec(`SET sql_log_bin = OFF`)
	list := strings.Join(records(0, len(leavers), 1, func(n int) string { return fmt.Sprint(leavers[n] + 1) }), ",")
	for n := *keptSlots - 1; n > 0; n-- {
		date, name := (run.Date - scout.Date(n+1)/2).String(), fmt.Sprint("copy", 1-n%2)
		id, err := db.MustExec(`INSERT INTO slots (date, name, tag, state, opened_at, expires_at, ended_at)
			VALUES (?, ?, '', 'finished', ?, ?, ?)`, date, name, date, date, date).LastInsertId()
		must(s.t, err)
		db.MustExec(`INSERT INTO deliveries (slot_id, candidate, address, state, jobs, spares)
			SELECT ?, candidate, address, 'sent', jobs, spares FROM deliveries
			WHERE slot_id = ? AND (candidate % 10 = 0 OR candidate IN (`+list+`))`, id, planned.ID)
		db.MustExec(`INSERT INTO decisions (trial, date, slot, page, packed)
			SELECT trial, ?, ?, page, packed FROM decisions WHERE trial = 0 AND date = ? AND slot = ?`,
			date, name, key.Date.String(), key.Name)
	}
	// Otherwise the first erasure would pay for counting an earlier part's mail.
	must(s.t, s.store.Results.Update(ctx))
	var size int
	must(s.t, db.Get(&size, `SELECT SUM(LENGTH(packed)) FROM decisions WHERE trial = 0 AND date = ? AND slot = ?`,
		key.Date.String(), key.Name))
	s.t.Logf("a slot's decisions: %.1f MB", float64(size)/1e6)
}

// binaryLogBytes counts what all of the server's clients have written.
func (s *site) binaryLogBytes() (total float64) {
	for _, row := range testbed.Rows(s.t, s.sql(), `SHOW BINARY LOGS`) {
		size, err := strconv.ParseFloat(fmt.Sprint(row[1]), 64)
		must(s.t, err)
		total += size
	}
	return total
}

// timeUnsubscribes sends 100 a second for as long as a slot and an import of every candidate take.
func (s *site) timeUnsubscribes(b *testing.B, market *agingMarket) {
	s.needRuns(market, 1)
	// The slot starts at once, so that the import overlaps it and not a match before it.
	s.env = append(slices.Clone(s.env), "SCOUTMAIL_REMATCH_WAIT=0")
	s.worker().awaitStderr(b, "the worker is ready", "Started Worker")
	_, public, _ := s.serve()
	links, err := optout.NewLinks(public, s.secret())
	must(b, err)
	var feed strings.Builder
	feed.WriteString("id,last_active_at\n")
	for i := range market.Candidates {
		fmt.Fprintf(&feed, "%s,%s\n", market.Candidate(i).ID, market.Today.Add(-time.Hour).Format(time.RFC3339))
	}
	mail := s.start("mail", "--slot", "evening")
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
