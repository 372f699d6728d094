package match_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/stretchr/testify/require"

	"scoutmail/internal/config"
	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

const rangeSize = 16_384

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newRun returns a run under the default settings, and its time in its zone.
func newRun() (*scout.Run, time.Time) {
	settings := config.New()
	now := time.Date(2026, time.April, 1, 3, 0, 0, 0, settings.Zone)
	return &scout.Run{Date: scout.DateOf(now, settings.Zone), FrozenAt: now, Settings: settings.MatchSettings()}, now
}

func keywordSets(m *matchtest.Market, terms []string) match.KeywordSets {
	sets := match.KeywordSets{}
	for _, term := range terms {
		sets[term] = roaring.New()
		for i := range m.Candidates {
			if matchtest.HasWord(&m.Candidates[i], term) {
				sets[term].Add(uint32(i + 1))
			}
		}
	}
	return sets
}

func pastPairs(m *matchtest.Market) (blocks []scout.HistoryBlock) {
	byDay := map[scout.Date][]scout.Pair{}
	jobNums, candidateNums := map[string]uint32{}, map[string]uint32{}
	for i, c := range m.Candidates {
		candidateNums[c.ID] = uint32(i + 1)
	}
	for i, job := range m.Jobs {
		jobNums[job.ID] = uint32(i + 1)
	}
	for _, mailed := range m.History {
		byDay[mailed.Day] = append(byDay[mailed.Day], scout.Pair{
			Job:       jobNums[mailed.JobID],
			Candidate: candidateNums[mailed.CandidateID],
		})
	}
	for day, pairs := range byDay {
		slices.SortFunc(pairs, scout.Pair.Compare)
		blocks = append(blocks, scout.HistoryBlock{Day: day, Pairs: scout.PackPairs(slices.Compact(pairs))})
	}
	return blocks
}

func history(m *matchtest.Market, pool *match.Pool) *match.History {
	blocks, employers := pastPairs(m), []string{""}
	for i := range blocks {
		blocks[i].Pairs = pool.OwnPairs(blocks[i].Pairs)
	}
	for _, job := range m.Jobs {
		employers = append(employers, job.CompanyID)
	}
	return match.NewHistory(pool, append(blocks, pool.OutsidersPairs()...), employers)
}

// matchAll does what a run does, a shard at a time.
func matchAll(
	t *testing.T, g matchtest.Generator, m *matchtest.Market, run *scout.Run,
) (map[scout.JobNum]scout.Audience, map[scout.CandidateNum][]scout.ScoredJob) {
	whole, chunks, err := m.Build(run)
	must(t, err)
	audiences, shortlists := map[scout.JobNum]scout.Audience{}, map[scout.CandidateNum][]scout.ScoredJob{}
	var (
		merger match.AudienceMerger
		found  []scout.Audience
	)
	shards, ranges := whole.Shards()
	for n := range shards {
		shard := whole.Shard(n, pastPairs(m))
		var partials [][][]byte
		if found, partials = scoreShard(t, g, m, shard, chunks); shard.IsShard() {
			packed, err := shard.PackAudiences(found)
			must(t, err)
			must(t, merger.Add(packed))
			found = merger.Audiences()
		}
		for within := range shard.Ranges() {
			ranges--
			ranker := match.NewRanker(shard, within)
			for _, chunk := range partials {
				must(t, ranker.Add(chunk[within]))
			}
			for _, shortlist := range ranker.Shortlists() {
				shortlists[shard.RunNum(shortlist.Candidate)] = shortlist.Jobs
			}
		}
	}
	require.Zero(t, ranges, "ranges that no shard has")
	for _, audience := range found {
		audiences[audience.Job] = audience
	}
	return audiences, shortlists
}

// scoreShard plays two workers that take chunks in any order and repeat some.
func scoreShard(
	t *testing.T, g matchtest.Generator, m *matchtest.Market, built *match.Pool, chunks []*match.Chunk,
) (audiences []scout.Audience, partials [][][]byte) {
	pools := []*match.Pool{built, decoded(t, encoded(t, built))}
	bestSoFar := []*match.BestSoFar{match.NewBestSoFar(pools[0]), match.NewBestSoFar(pools[1])}
	jobs, err := m.CompiledJobs(&built.Settings)
	must(t, err)
	cooling := history(m, pools[1])

	found, partials := make([][]scout.Audience, len(chunks)), make([][][]byte, len(chunks))
	order := g.Perm(len(chunks))
	for _, n := range slices.Concat(order[:len(order)/3+1], order) {
		worker := g.IntN(2)
		sets := pools[worker].OwnSets(keywordSets(m, chunks[n].Terms))
		shortlister := match.NewShortlister(pools[worker], sets, cooling, bestSoFar[worker])
		for _, job := range chunks[n].Jobs {
			must(t, shortlister.Add(jobs[job.Num-1], job.IDOrder))
		}
		found[n], partials[n] = shortlister.Finish()
	}
	return slices.Concat(found...), partials
}

func TestResultsEqualTheOraclesAtAnySizeOfChunkOrShard(t *testing.T) {
	cases := []struct{ jobs, candidates, chunkJobs, shortlist int }{
		{1, 1, 1, 20}, {60, 300, 1, 3}, {60, 300, 7, 1}, {120, 300, 25, 20}, {120, 400, 1000, 5}, {200, 64, 16, 100},
		{600, 40, 1000, 5}, {30, 1200, 10, 3},
	}
	for seed := range uint64(12) {
		c := cases[seed%uint64(len(cases))]
		t.Run(fmt.Sprintf("seed %d %+v", seed, c), func(t *testing.T) {
			run, now := newRun()
			run.Settings.ChunkJobs, run.Settings.ShortlistSize = c.chunkJobs, c.shortlist
			g := matchtest.NewGenerator(seed, now)
			m := g.Market(c.jobs, c.candidates)
			m.Jobs[0].Closed, m.Jobs[0].ClosesAt = false, time.Time{}
			if pairs := holdAgainstOracle(t, g, m, run); pairs < c.jobs*c.candidates/20 {
				t.Errorf("only %d pairs are eligible, which proves little", pairs)
			}
		})
	}
}

func TestResultsEqualTheOraclesAcrossRanges(t *testing.T) {
	run, now := newRun()
	run.Settings.ChunkJobs, run.Settings.ShortlistSize = 2, 2
	// The first shard has two ranges.
	run.Settings.ShardCandidates = rangeSize + 1
	g := matchtest.NewGenerator(99, now)
	m := g.Market(6, 17_000)
	m.OptOuts, m.Exclusions, m.History = m.OptOuts[:20], m.Exclusions[:20], m.History[:500]
	for i := range m.Candidates {
		m.Candidates[i].Email = fmt.Sprintf("u%d@mail.example", i)
	}
	if pairs := holdAgainstOracle(t, g, m, run); pairs < 5000 {
		t.Errorf("only %d pairs are eligible, which proves little", pairs)
	}
}

// holdAgainstOracle cuts the pool into a few shards, in most cases.
func holdAgainstOracle(t *testing.T, g matchtest.Generator, m *matchtest.Market, run *scout.Run) (pairs int) {
	if run.Settings.ShardCandidates > rangeSize+1 && g.IntN(3) > 0 {
		run.Settings.ShardCandidates = 1 + len(m.Candidates)/(1+g.IntN(5))
	}
	audiences, shortlists := matchAll(t, g, m, run)
	// The oracle numbers the records the other way round, which must make no difference.
	reversed := *m
	reversed.Jobs, reversed.Candidates = slices.Clone(m.Jobs), slices.Clone(m.Candidates)
	slices.Reverse(reversed.Jobs)
	slices.Reverse(reversed.Candidates)
	oracle, err := matchtest.NewOracle(&reversed, run)
	must(t, err)

	byID := map[string]*scout.Candidate{}
	for i := range m.Candidates {
		c := &m.Candidates[i]
		byID[c.ID] = c
		var got []matchtest.Row
		for _, entry := range shortlists[uint32(i+1)] {
			got = append(got, matchtest.Row{CandidateID: c.ID, JobID: m.Jobs[entry.Job-1].ID, Score: entry.Score})
		}
		if want := oracle.Shortlist(c); !slices.Equal(got, want) {
			t.Fatalf("shortlist of %+v:\n got %v\nwant %v", c, got, want)
		}
	}
	for i := range m.Jobs {
		job, audience := &m.Jobs[i], audiences[uint32(i+1)]
		want := oracle.Audience(job)
		if pairs += len(want); audience.Matched != len(want) {
			t.Fatalf("audience of %+v is %d, want %d", job, audience.Matched, len(want))
		}
		var got []matchtest.Row
		for _, entry := range audience.Best {
			c := &m.Candidates[entry.Candidate-1]
			got = append(got, matchtest.Row{CandidateID: c.ID, JobID: job.ID, Score: entry.Score})
		}
		want = slices.DeleteFunc(want, func(row matchtest.Row) bool {
			return oracle.Cooling(job, byID[row.CandidateID])
		})
		if want = want[:min(len(want), scout.BestPerJob)]; !slices.Equal(got, want) {
			t.Fatalf("best of %+v:\n got %v\nwant %v", job, got, want)
		}
	}
	return pairs
}

func TestARankIsThePlaceInTheOraclesAudience(t *testing.T) {
	run, now := newRun()
	m := matchtest.NewGenerator(7, now).Market(40, 150)
	oracle, err := matchtest.NewOracle(m, run)
	must(t, err)
	pool, _, err := m.Build(run)
	must(t, err)
	ranked := 0
	for i := range m.Jobs {
		job := &m.Jobs[i]
		scorer, audience := match.NewScorer(pool, keywordSets(m, pool.Terms(job))), oracle.Audience(job)
		ranked += len(audience)
		for n, c := range m.Candidates {
			rank, size, err := scorer.Rank(job, uint32(n+1))
			must(t, err)
			want := 1 + slices.IndexFunc(audience, func(row matchtest.Row) bool { return row.CandidateID == c.ID })
			if rank != want || size != len(audience) {
				t.Fatalf("%s is %d of %d for %s, want %d of %d", c.ID, rank, size, job.ID, want, len(audience))
			}
		}
	}
	if ranked < 300 {
		t.Errorf("only %d pairs are eligible, which proves little", ranked)
	}
}
