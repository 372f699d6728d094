package e2e

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scoutmail/internal/localstack"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/synthetic"
	"scoutmail/internal/testbed"
)

var (
	benchJobs       = flag.Int("jobs", 70_000, "jobs in the match benchmarks")
	benchCandidates = flag.Int("candidates", 200_000, "candidates in the match benchmarks")
	tenfolds        = flag.Int("tenfolds", 0, "how many times BenchmarkGrowth multiplies the jobs by ten")
	baselineSample  = flag.Int("baseline-jobs", 1400, "jobs that the baseline is timed on")
)

const (
	// changedEvery is the share of records that change from one day to the next: one in twenty.
	changedEvery = 20
	// changedBeforeSlot is the share that change between a day's run and a slot: one in two hundred.
	changedBeforeSlot = 200
	nextDays          = 3
	historyDays       = 90
	loadPage          = 10_000
	// mailedPerDay is the jobs that a candidate gets in a day, a little under two full mails.
	mailedPerDay = 5.6
)

// BenchmarkFullSize loads and indexes one market for all its parts. They run in order, and any may be left out.
func BenchmarkFullSize(b *testing.B) {
	sink := relaytest.Start(b, relaytest.Options{CountOnly: true})
	s := newSite(b, senderEnv(sink.URL())...)
	market := &agingMarket{Market: s.loadSynthetic(*benchJobs)}
	s.part(b, "match", func(s *site, b *testing.B) { s.timeMatches(b, market) })
	s.part(b, "audience", func(s *site, b *testing.B) { s.timeAudiences(b, market) })
	s.part(b, "slot", func(s *site, b *testing.B) {
		s.timeSlot(b, sink)
		s.timeReading(b)
	})
	s.part(b, "forget", func(s *site, b *testing.B) { s.timeForgetting(b, market) })
	s.part(b, "unsubscribe", func(s *site, b *testing.B) { s.timeUnsubscribes(b, market) })
}

// agingMarket remembers what earlier parts of a benchmark have done to a market.
type agingMarket struct {
	*synthetic.Market
	days int
	// withHistory is the match that followed the loading of the history. It is zero until then.
	withHistory timing
}

// nextDay stores a day's changes.
func (s *site) nextDay(market *agingMarket) {
	s.change(market.Market, market.days, changedEvery)
	market.days++
}

// needRuns matches day after day until the site has so many runs.
func (s *site) needRuns(market *agingMarket, count int) {
	runs, err := s.store.Runs.KeptRuns(s.t.Context())
	must(s.t, err)
	for n := len(runs); n < count; n++ {
		if n > 0 {
			s.nextDay(market)
		}
		s.timeMatch(fmt.Sprint("run ", n+1))
	}
}

// matchWithHistory loads the history and times a next day, unless an earlier part has.
func (s *site) matchWithHistory(market *agingMarket) timing {
	if market.withHistory == (timing{}) {
		s.loadHistory(market.Market)
		s.nextDay(market)
		market.withHistory = s.timeMatch("next day with history")
	}
	return market.withHistory
}

// part runs a sub-benchmark on the site.
func (s *site) part(b *testing.B, name string, measure func(*site, *testing.B)) {
	b.Run(name, func(b *testing.B) {
		own := *s
		own.t = b
		measure(&own, b)
		b.ReportMetric(0, "ns/op")
	})
}

// timeMatches times a first run, some next days that are each matched again before a slot, and a next day with 90
// days of history. A shared host's speed drifts, so the baseline is timed before each of the next days, and the median
// of each counts.
func (s *site) timeMatches(b *testing.B, market *agingMarket) {
	space := s.spaceUsed()
	cold := s.timeMatch("first run")
	space = s.spaceUsed() - space
	s.sampleAgreesWithOracle(market.Market)
	sizes, err := s.store.Runs.AudienceSizes(b.Context(), s.currentRun())
	must(b, err)

	s.compareWorkers(b)

	usual, peakMiB := s.newBaseline(market.Market, sizes), cold.peakMiB
	var baselines, days, beforeSlots [nextDays]time.Duration
	for day := range nextDays {
		baselines[day] = usual.time(b, day)
		s.nextDay(market)
		next := s.timeMatch("next day")
		days[day], peakMiB = next.took, max(peakMiB, next.peakMiB)
		// These are among the records that the next days come to last.
		s.change(market.Market, (day+1)*changedEvery-1, changedBeforeSlot)
		beforeSlots[day] = s.timeMatch("before a slot").took
	}
	withHistory := s.matchWithHistory(market)

	slices.Sort(baselines[:])
	slices.Sort(days[:])
	slices.Sort(beforeSlots[:])
	baseline, nextDay := baselines[nextDays/2], days[nextDays/2]
	b.ReportMetric(baseline.Seconds(), "baseline-s")
	b.ReportMetric(baseline.Seconds()/cold.took.Seconds(), "first-x-baseline")
	b.ReportMetric(baseline.Seconds()/nextDay.Seconds(), "next-day-x-baseline")
	b.ReportMetric(baseline.Seconds()/beforeSlots[nextDays/2].Seconds(), "before-slot-x-baseline")
	b.ReportMetric(withHistory.took.Seconds()/nextDay.Seconds(), "history-x-next-day")
	b.ReportMetric(max(peakMiB, withHistory.peakMiB), "worker-MiB")
	b.ReportMetric(space/1e6, "run-MB")
}

// BenchmarkGrowth times a first run at -jobs, and again each time that the jobs have grown tenfold.
func BenchmarkGrowth(b *testing.B) {
	s, jobs := newSite(b), *benchJobs
	market := s.loadSynthetic(jobs * int(math.Pow10(*tenfolds)))
	for {
		s.timeMatch(fmt.Sprintf("%d jobs, %d candidates", jobs, market.Candidates))
		if jobs == market.Jobs {
			break
		}
		s.sql().MustExec(`TRUNCATE keyword_sets`)
		for end := 10 * jobs; jobs < end; jobs = min(jobs+loadPage, end) {
			s.put(records(jobs, min(jobs+loadPage, end), 1, market.Job), nil)
		}
	}
	b.ReportMetric(0, "ns/op")
}

func records[R any](first, end, step int, record func(int) R) (all []R) {
	for i := first; i < end; i += step {
		all = append(all, record(i))
	}
	return all
}

// loadSynthetic stores and indexes the candidates of a market of so many jobs, and the first -jobs of those.
func (s *site) loadSynthetic(jobs int) *synthetic.Market {
	market := synthetic.New(synthetic.Options{Seed: 1, Jobs: jobs, Candidates: *benchCandidates, Today: now()})
	s.loadMarket(market)
	return market
}

func (s *site) loadMarket(market *synthetic.Market) {
	if market.OwnFields > 0 {
		must(s.t, s.store.Catalogues.Put(s.t.Context(), market.Catalogue))
	}
	for i := 0; i < max(*benchJobs, market.Candidates); i += loadPage {
		jobs := records(i, min(i+loadPage, *benchJobs), 1, market.Job)
		s.put(jobs, records(i, min(i+loadPage, market.Candidates), 1, market.Candidate))
	}
	worker, began := s.worker(), time.Now()
	s.ok("index")
	s.t.Logf("first indexing: %v", time.Since(began).Round(time.Second))
	worker.signal(syscall.SIGTERM)
	worker.exits(0)
}

// change rewrites one record in every so many, from the first.
func (s *site) change(market *synthetic.Market, first, every int) {
	jobs := records(first, market.Jobs, every, market.ChangedJob)
	s.put(jobs, records(first, market.Candidates, every, market.ChangedCandidate))
}

// loadHistory stores pairs picked at random. Real ones would be eligible, and so spare the run their scoring.
// They go straight into blocks, as an import would leave them, which saves minutes of looking up ids.
func (s *site) loadHistory(market *synthetic.Market) {
	ctx, random := s.t.Context(), rand.New(rand.NewPCG(1, 1))
	db, err := sqldb.Connect(s.dsn, nil)
	must(s.t, err)
	defer db.Pool().Close()
	today := scout.DateOf(market.Today, market.Today.Location())
	pairs := make([]scout.Pair, int(mailedPerDay*float64(market.Candidates)))
	for ago := range scout.Date(historyDays) {
		for i := range pairs {
			job, candidate := i*market.Jobs/len(pairs), random.IntN(market.Candidates)
			pairs[i] = scout.Pair{Job: scout.JobNum(job + 1), Candidate: scout.CandidateNum(candidate + 1)}
		}
		must(s.t, db.Revise(ctx, func(tx *sqldb.DB, next int64) (bool, error) {
			return true, history.Insert(ctx, tx, next, today-ago, scout.Opt[int64]{}, pairs)
		}))
	}
	s.t.Logf("history: %d pairs", historyDays*len(pairs))
}

type timing struct {
	took    time.Duration
	peakMiB float64
}

// timeMatch times the match command, on a worker that has only just started.
func (s *site) timeMatch(name string) timing {
	s.settle()
	worker := s.worker()
	worker.awaitStderr(s.t, "the worker is ready", "Started Worker")
	began, before := time.Now(), s.serviceCPU()
	s.ok("match")
	t, used := timing{took: time.Since(began), peakMiB: worker.peakMiB()}, s.serviceCPU()
	worker.signal(syscall.SIGTERM)
	worker.exits(0)

	run := s.currentRun()
	cpu := worker.cmd.ProcessState.UserTime() + worker.cmd.ProcessState.SystemTime()
	s.t.Logf("%s: %.1f s, %.0f MiB in the worker, %d pairs; "+
		"CPU: worker %.1f s, Solr %.1f, MySQL %.1f, Temporal %.1f\n%s",
		name, t.took.Seconds(), t.peakMiB, run.Pairs, cpu.Seconds(),
		used.solr-before.solr, used.mysql-before.mysql, used.temporal-before.temporal, s.stages(run))
	return t
}

type serviceSeconds struct{ solr, mysql, temporal float64 }

func (s *site) serviceCPU() serviceSeconds {
	return serviceSeconds{
		testbed.CPUSeconds(s.t, localstack.Solr), testbed.CPUSeconds(s.t, localstack.MySQL),
		testbed.CPUSeconds(s.t, localstack.Temporal),
	}
}

// settle lets MySQL finish writing what the set-up left it, which a nightly run would not meet.
func (s *site) settle() {
	runtime.GC()
	db := s.sql()
	eventually(s.t, "MySQL is idle", func() bool {
		var (
			name  string
			dirty int
		)
		must(s.t, db.QueryRow(`SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_pages_dirty'`).Scan(&name, &dirty))
		return dirty < 1000
	})
}

// stages says when each stage began and ended, and what its steps, which overlap, spent in all.
func (s *site) stages(run *scout.Run) string {
	steps, err := s.store.Runs.Steps(s.t.Context(), run.ID)
	must(s.t, err)
	var table strings.Builder
	for _, stage := range []scout.Stage{
		scout.StageIndex, scout.StagePrepare, scout.StageSearch, scout.StageScore, scout.StageRank,
	} {
		own := slices.DeleteFunc(slices.Clone(steps), func(step scout.Step) bool { return step.Stage != stage })
		sum := own[0]
		for _, step := range own[1:] {
			sum.StartedAt = slices.MinFunc([]time.Time{sum.StartedAt, step.StartedAt}, time.Time.Compare)
			sum.EndedAt = slices.MaxFunc([]time.Time{sum.EndedAt, step.EndedAt}, time.Time.Compare)
			sum.Solr, sum.Compute, sum.MySQL = sum.Solr+step.Solr, sum.Compute+step.Compute, sum.MySQL+step.MySQL
		}
		fmt.Fprintf(&table, "%-8s %3d steps from %5.1f to %5.1f s; in Solr %5.1f, computing %5.1f, in MySQL %5.1f\n",
			stage, len(own), sum.StartedAt.Sub(run.FrozenAt).Seconds(), sum.EndedAt.Sub(run.FrozenAt).Seconds(),
			sum.Solr.Seconds(), sum.Compute.Seconds(), sum.MySQL.Seconds())
	}
	return table.String()
}

// spaceUsed returns the bytes of the database's files.
func (s *site) spaceUsed() (size float64) {
	must(s.t, s.sql().Get(&size, `SELECT SUM(file_size) FROM information_schema.innodb_tablespaces
		WHERE name LIKE CONCAT(DATABASE(), '/%')`))
	return size
}

// sampleAgreesWithOracle holds some candidates' shortlists, order and scores too, against brute force.
func (s *site) sampleAgreesWithOracle(market *synthetic.Market) {
	const sampled = 200
	run := s.currentRun()
	m := &matchtest.Market{
		Catalogue:  market.Catalogue,
		Jobs:       records(0, market.Jobs, 1, market.Job),
		Candidates: records(0, market.Candidates, 1, market.Candidate),
	}
	oracle, err := matchtest.NewOracle(m, run)
	must(s.t, err)
	rows := 0
	for i := 0; i < market.Candidates; i += max(market.Candidates/sampled, 1) {
		words := map[string]bool{}
		for _, word := range market.Words(i) {
			words[scout.Fold(word)] = true
		}
		oracle.Has = func(_ *scout.Candidate, term string) bool { return words[term] }
		stored, err := s.store.Runs.Shortlists(s.t.Context(), run.ID, []scout.CandidateNum{uint32(i + 1)})
		must(s.t, err)
		var got []matchtest.Row
		for _, entry := range stored[uint32(i+1)] {
			row := matchtest.Row{CandidateID: m.Candidates[i].ID, JobID: m.Jobs[entry.Job-1].ID, Score: entry.Score}
			got = append(got, row)
		}
		sameRows(s.t, "a shortlist", shortlistRows(got), shortlistRows(oracle.Shortlist(&m.Candidates[i])))
		rows += len(got)
	}
	s.t.Logf("%d sampled shortlist rows equal the oracle's", rows)
}
