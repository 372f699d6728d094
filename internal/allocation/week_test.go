package allocation_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/allocation"
	"scoutmail/internal/config"
	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
	"scoutmail/internal/synthetic"
)

var (
	jobCount       = flag.Int("jobs", 7_000, "jobs in the simulated market")
	candidateCount = flag.Int("candidates", 20_000, "candidates in the simulated market")
	folder         = flag.String("market", "", "folder of jobs.jsonl and candidates.jsonl to simulate instead")
	quota          = flag.Int("quota", 0, "daily quota of every job, or 0 for the market's own")
	firstDay       = flag.String("date", "2026-04-01", "first simulated day")
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// week is a market that stays as it is, but for the date. Job and candidate i are numbered i+1.
type week struct {
	matchtest.Market
	settings *config.Settings
	first    scout.Date
	// words stands in for Solr.
	words match.KeywordSets
	// wide holds the jobs that have had an audience of 10 or more.
	wide map[scout.JobNum]bool
	// pairs is how many were eligible on the first day.
	pairs int
}

func newWeek(t testing.TB) *week {
	first, err := scout.ParseDate(*firstDay)
	must(t, err)
	return &week{settings: config.New(), first: first, words: match.KeywordSets{}, wide: map[scout.JobNum]bool{}}
}

func (w *week) addCandidate(c scout.Candidate, words []string) {
	w.Candidates = append(w.Candidates, c)
	for _, word := range words {
		if word = scout.Fold(word); w.words[word] == nil {
			w.words[word] = roaring.New()
		}
		w.words[word].Add(uint32(len(w.Candidates)))
	}
}

func (w *week) generate(jobs, candidates int) {
	today := w.first.Start(w.settings.Zone)
	market := synthetic.New(synthetic.Options{Seed: 1, Jobs: jobs, Candidates: candidates, Today: today})
	for i := range jobs {
		w.Jobs = append(w.Jobs, market.Job(i))
	}
	for i := range candidates {
		w.addCandidate(market.Candidate(i), market.Words(i))
	}
}

// policy is what one way of planning has mailed.
type policy struct {
	spreads bool
	history []scout.HistoryBlock
	reached map[scout.JobNum]bool

	pairs, placed int
	score         float64
	// planned is the total score of the plans, and withoutAuction what it would have been with no auction.
	planned, withoutAuction int64
	slowest                 time.Duration
}

func (p *policy) meanScore() float64 { return p.score / float64(p.pairs) }

// matched is a day's run.
type matched struct {
	shortlists []scout.Shortlist
	audiences  map[scout.JobNum]scout.Audience
	took       time.Duration
}

func (w *week) match(t testing.TB, pool *match.Pool, chunks []*match.Chunk, blocks []scout.HistoryBlock) *matched {
	start, employers := time.Now(), []string{""}
	for i := range w.Jobs {
		employers = append(employers, w.Jobs[i].CompanyID)
	}
	run := &matched{audiences: map[scout.JobNum]scout.Audience{}}
	history, bestSoFar := match.NewHistory(pool, blocks, employers), match.NewBestSoFar(pool)
	rankers := make([]*match.Ranker, pool.Ranges())
	for n := range rankers {
		rankers[n] = match.NewRanker(pool, n)
	}
	jobs, err := w.CompiledJobs(&pool.Settings)
	must(t, err)
	for _, chunk := range chunks {
		for _, term := range chunk.Terms {
			if w.words[term] == nil {
				w.words[term] = roaring.New()
			}
		}
		shortlister := match.NewShortlister(pool, w.words, history, bestSoFar)
		for _, job := range chunk.Jobs {
			must(t, shortlister.Add(jobs[job.Num-1], job.IDOrder))
		}
		audiences, partials := shortlister.Finish()
		for _, audience := range audiences {
			if run.audiences[audience.Job] = audience; audience.Matched >= 10 {
				w.wide[audience.Job] = true
			}
			if len(blocks) == 0 {
				w.pairs += audience.Matched
			}
		}
		for n, partial := range partials {
			if err := rankers[n].Add(partial); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, ranker := range rankers {
		run.shortlists = append(run.shortlists, ranker.Shortlists()...)
	}
	run.took = time.Since(start)
	return run
}

// mailDay plans and sends two slots from one run.
func (w *week) mailDay(p *policy, run *matched, day scout.Date) {
	in := allocation.Input{Jobs: make([]allocation.Job, len(w.Jobs)+1)}
	in.MailSize = func(int) int { return w.settings.Mail.JobsPerMail }
	for i := range w.Jobs {
		in.Jobs[i+1] = allocation.Job{Employer: w.Jobs[i].CompanyID, Quota: w.Jobs[i].DailyQuota}
		if *quota > 0 {
			in.Jobs[i+1].Quota = scout.Some(*quota)
		}
	}
	recipients := slices.Repeat([]int32{-1}, len(w.Candidates)+1)
	today := make([][]scout.ScoredJob, len(w.Candidates)+1)
	cooled := func(candidate scout.CandidateNum, job scout.JobNum) bool {
		return slices.ContainsFunc(today[candidate], func(past scout.ScoredJob) bool {
			return in.Jobs[past.Job].Employer == in.Jobs[job].Employer
		})
	}
	for range 2 {
		start := time.Now()
		in.Offers = nil
		for i, list := range run.shortlists {
			recipients[list.Candidate] = int32(i)
			inCooldown := func(offer scout.ScoredJob) bool { return cooled(list.Candidate, offer.Job) }
			in.Offers = append(in.Offers, slices.DeleteFunc(slices.Clone(list.Jobs), inCooldown))
		}
		plan := allocation.New(in)
		if p.spreads {
			unseen, leads := w.unseen(p, day), map[scout.JobNum]allocation.Leads{}
			for _, job := range plan.Neglected(unseen) {
				leads[job] = allocation.LeadsOf(run.audiences[job], recipients)
			}
			plan.Spread(unseen, leads, func(lead allocation.Lead) bool {
				return !cooled(run.shortlists[lead.Recipient].Candidate, lead.Offer.Job)
			})
		} else {
			p.planned += plan.Total()
			p.withoutAuction += plan.BestFirstTotal()
		}
		var pairs []scout.Pair
		for i, list := range run.shortlists {
			mail := plan.Mail(i)
			today[list.Candidate], p.placed = append(today[list.Candidate], mail.Jobs...), p.placed+len(mail.Spread)
			for _, job := range mail.Jobs {
				pairs = append(pairs, scout.Pair{Job: job.Job, Candidate: list.Candidate})
				p.reached[job.Job], p.score = true, p.score+job.Score.Float()
				in.Jobs[job.Job].Quota.V--
			}
		}
		p.pairs, p.slowest = p.pairs+len(pairs), max(p.slowest, time.Since(start))
		slices.SortFunc(pairs, scout.Pair.Compare)
		p.history = append(p.history, scout.HistoryBlock{Day: day, Pairs: scout.PackPairs(pairs)})
	}
}

func (w *week) unseen(p *policy, day scout.Date) (unseen []allocation.Unseen) {
	for i := range w.Jobs {
		if num := scout.JobNum(i + 1); !p.reached[num] && !w.Jobs[i].Closed {
			unseen = append(unseen, allocation.Unseen{Job: num, Overdue: day-w.first >= allocation.PatienceDays})
		}
	}
	return unseen
}

// coverage is the percentage of the jobs with a wide audience that have reached someone.
func (w *week) coverage(p *policy) float64 {
	reached := 0
	for job := range w.wide {
		if p.reached[job] {
			reached++
		}
	}
	return 100 * float64(reached) / float64(len(w.wide))
}

// simulate runs both policies for seven days, and reports each day as it ends.
func (w *week) simulate(t testing.TB, report func(format string, args ...any)) (bestFirst, spreading *policy) {
	bestFirst = &policy{reached: map[scout.JobNum]bool{}}
	spreading = &policy{reached: map[scout.JobNum]bool{}, spreads: true}
	for day := w.first; day < w.first+7; day++ {
		frozenAt := day.Start(w.settings.Zone).Add(3 * time.Hour)
		pool, chunks, err := w.Build(&scout.Run{Date: day, FrozenAt: frozenAt, Settings: w.settings.MatchSettings()})
		must(t, err)
		run := w.match(t, pool, chunks, bestFirst.history)
		w.mailDay(bestFirst, run, day)
		if day == w.first {
			report("%d eligible pairs\n", w.pairs)
		} else {
			run = w.match(t, pool, chunks, spreading.history)
		}
		w.mailDay(spreading, run, day)
		report("%s of %d jobs, best-first has reached %.2f%% at a mean score of %.3f\n",
			day, len(w.wide), w.coverage(bestFirst), bestFirst.meanScore())
		report("  spreading %.2f%% at %.3f, by placing %d of %d pairs\n",
			w.coverage(spreading), spreading.meanScore(), spreading.placed, spreading.pairs)
		report("  scoring took %.1f s, the slowest plan %.1f s\n", run.took.Seconds(), spreading.slowest.Seconds())
	}
	return bestFirst, spreading
}

func TestAWeekOfSpreadingReachesNearlyEveryJob(t *testing.T) {
	w := newWeek(t)
	w.generate(600, 150)
	// So small a market is contested only if the audiences are wide.
	for i := range w.Jobs {
		w.Jobs[i].Scout = scout.Conditions{}
	}
	bestFirst, spreading := w.simulate(t, t.Logf)
	got := w.coverage(spreading)
	if got < 95 || got <= w.coverage(bestFirst) || spreading.meanScore() < 0.9*bestFirst.meanScore() {
		t.Error("spreading must reach 95% of the jobs, which is more than best-first does, at 90% of its mean score")
	}
}

// BenchmarkWeek reports both policies side by side, after seven days of one match and two slots each.
func BenchmarkWeek(b *testing.B) {
	for b.Loop() {
		w := newWeek(b)
		if *folder == "" {
			w.generate(*jobCount, *candidateCount)
		} else {
			w.load(b, *folder)
		}
		report := func(format string, args ...any) { fmt.Fprintf(os.Stderr, format, args...) }
		bestFirst, spreading := w.simulate(b, report)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(100*(float64(bestFirst.planned)/float64(bestFirst.withoutAuction)-1), "auction-%gain")
		b.ReportMetric(w.coverage(bestFirst), "best-first-%reached")
		b.ReportMetric(w.coverage(spreading), "spreading-%reached")
		b.ReportMetric(bestFirst.meanScore(), "best-first-score")
		b.ReportMetric(spreading.meanScore(), "spreading-score")
	}
}
