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

func TestForgettingChangesNobodyElsesScore(t *testing.T) {
	for seed := range uint64(4) {
		run, now := newRun()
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
			pool.Forget(nums, jobs)
			encoded, err := pool.Encode()
			must(t, err)
			pool, err = match.DecodePool(encoded)
			must(t, err)
			if !slices.Equal(scores(nil), want) {
				t.Fatalf("seed %d: scores changed when %d were forgotten", seed, nums)
			}
			if slices.ContainsFunc(private, func(word string) bool { return bytes.Contains(encoded, []byte(word)) }) {
				t.Fatalf("seed %d: the pool keeps their words", seed)
			}
		}
	}
}
