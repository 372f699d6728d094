package match_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
	"scoutmail/internal/synthetic"
)

var (
	benchJobs       = flag.Int("jobs", 70_000, "jobs in BenchmarkInMemory")
	benchCandidates = flag.Int("candidates", 200_000, "candidates in BenchmarkInMemory")
)

// BenchmarkInMemory is a full-size run's computing alone, with no service: the floor of its time.
func BenchmarkInMemory(b *testing.B) {
	for _, ownFields := range []int{0, 20} {
		b.Run(fmt.Sprint("own-fields=", ownFields), func(b *testing.B) { benchmarkInMemory(b, ownFields) })
	}
}

func benchmarkInMemory(b *testing.B, ownFields int) {
	run, now := newRun()
	market := synthetic.New(synthetic.Options{
		Seed: 1, Jobs: *benchJobs, Candidates: *benchCandidates, Today: now, OwnFields: ownFields,
	})
	m, everyTerm := &matchtest.Market{Catalogue: market.Catalogue}, match.KeywordSets{}
	for i := range market.Jobs {
		m.Jobs = append(m.Jobs, market.Job(i))
	}
	for i := range market.Candidates {
		m.Candidates = append(m.Candidates, market.Candidate(i))
		for _, word := range market.Words(i) {
			if word = scout.Fold(word); everyTerm[word] == nil {
				everyTerm[word] = roaring.New()
			}
			everyTerm[word].Add(uint32(i + 1))
		}
	}
	jobs, err := m.CompiledJobs(&run.Settings)
	must(b, err)
	for b.Loop() {
		last := time.Now()
		lap := func(unit string) {
			b.ReportMetric(time.Since(last).Seconds(), unit)
			last = time.Now()
		}
		pool, chunks, err := m.Build(run)
		must(b, err)
		encoded, err := pool.Encode()
		must(b, err)
		lap("prepare-s")

		bestSoFar, partialBytes := match.NewBestSoFar(pool), 0
		pairs := 0
		var partials [][][]byte
		for _, chunk := range chunks {
			sets := match.KeywordSets{}
			for _, term := range chunk.Terms {
				if sets[term] = everyTerm[term]; sets[term] == nil {
					sets[term] = roaring.New()
				}
			}
			shortlister := match.NewShortlister(pool, sets, nil, bestSoFar)
			for _, job := range chunk.Jobs {
				must(b, shortlister.Add(jobs[job.Num-1], job.IDOrder))
			}
			audiences, partial := shortlister.Finish()
			for _, audience := range audiences {
				pairs += audience.Matched
			}
			partials = append(partials, partial)
		}
		lap("score-s")

		for n := range pool.Ranges() {
			ranker := match.NewRanker(pool, n)
			for _, chunk := range partials {
				must(b, ranker.Add(chunk[n]))
				partialBytes += len(chunk[n])
			}
			ranker.Shortlists()
		}
		lap("rank-s")
		b.ReportMetric(float64(pairs), "pairs")
		b.ReportMetric(float64(len(chunks)), "chunks")
		b.ReportMetric(float64(len(encoded))/1e6, "pool-MB")
		b.ReportMetric(float64(partialBytes)/1e6, "partials-MB")
	}
}
