package match_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

// forgetInShards returns the pool that readers see once every shard has forgotten some people, and all that is stored.
func forgetInShards(
	t *testing.T, shards [][]byte, nums []scout.CandidateNum, jobs []*scout.JobVersion,
) (*match.Pool, []byte) {
	for n, data := range shards {
		shard := decoded(t, data)
		shard.Forget(nums, jobs)
		shards[n] = encoded(t, shard)
	}
	pool, err := match.Join(len(shards), func(n int) (*match.Pool, error) { return match.DecodePool(shards[n]) })
	must(t, err)
	return pool, slices.Concat(shards...)
}

func TestForgettingChangesNobodyElsesScore(t *testing.T) {
	for seed := range uint64(4) {
		run, now := newRun()
		run.Settings.ShardCandidates = []int{100, 7}[seed%2]
		g := matchtest.NewGenerator(seed, now)
		m := g.Market(40, 40)
		titles := []string{"機械学習エンジニア", "データエンジニア", "学習支援", "エンジニア", "法人営業", "営業"}
		for i := range m.Jobs {
			m.Jobs[i].Title += titles[i%3]
			m.Candidates[i].Title += " " + titles[i%len(titles)]
		}
		private := []string{"潜水", "qzxwv"}
		m.Candidates[0].Title, m.Candidates[0].Skills, m.Candidates[0].Locations = "潜水 qzxwv", private, private
		pool, _, err := m.Build(run)
		must(t, err)
		count, _ := pool.Shards()
		shards := make([][]byte, count)
		for n := range shards {
			shards[n] = encoded(t, pool.Shard(n, nil))
		}
		jobs, _ := m.Versions()
		scores := func(but []scout.CandidateNum) (all []string) {
			for _, job := range jobs {
				matches, err := match.NewScorer(pool, keywordSets(m, pool.Terms(&job.Job))).Matches(&job.Job)
				must(t, err)
				others := slices.DeleteFunc(matches, func(m scout.ScoredCandidate) bool {
					return slices.Contains(but, m.Candidate)
				})
				all = append(all, fmt.Sprint(others))
			}
			return all
		}
		for _, nums := range [][]scout.CandidateNum{{1, 7, 8}, {2 + g.Uint32N(38)}, {3, 8, 40, 999}} {
			want := scores(nums)
			var stored []byte
			pool, stored = forgetInShards(t, shards, nums, jobs)
			if !slices.Equal(scores(nil), want) {
				t.Fatalf("seed %d: scores changed when %d were forgotten", seed, nums)
			}
			if slices.ContainsFunc(private, func(word string) bool { return bytes.Contains(stored, []byte(word)) }) {
				t.Fatalf("seed %d: the pool keeps their words", seed)
			}
		}
	}
}
