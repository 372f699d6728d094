package match_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func TestAFewAreEligibleJustAsInTheWholePool(t *testing.T) {
	eligible := 0
	for seed := range uint64(30) {
		run, now := newRun()
		run.Settings.ShardCandidates = []int{100, 17}[seed%2]
		g := matchtest.NewGenerator(seed, now)
		m := g.Market(60, 60)
		pool, _, err := m.Build(run)
		must(t, err)
		nums := []scout.CandidateNum{999}
		for range 1 + g.IntN(30) {
			nums = append(nums, 1+g.Uint32N(60))
		}
		jobs, _ := m.Versions()
		want, got := map[scout.JobNum]int{}, map[scout.JobNum]int{}
		for _, job := range jobs {
			sets := keywordSets(m, pool.Terms(&job.Job))
			audience, _ := match.NewScorer(pool, sets).Matches(&job.Job)
			for _, member := range audience {
				if slices.Contains(nums, member.Candidate) {
					want[job.Num]++
				}
			}
			shards, _ := pool.Shards()
			for n := range shards {
				counts := map[scout.JobNum]int{}
				pool.Shard(n, nil).Few(nums).CountEligible(counts, []*scout.JobVersion{job}, sets)
				if counts[job.Num] > 0 {
					got[job.Num] += counts[job.Num]
				}
			}
		}
		require.Equal(t, want, got, "seed %d", seed)
		eligible += len(want)
	}
	require.Greater(t, eligible, 100)
}
