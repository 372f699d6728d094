package sample

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/config"
	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func TestMostCandidatesHaveJobsThatSuitThemWell(t *testing.T) {
	for _, size := range []struct{ jobs, candidates, each int }{{1, 1, 1}, {5, 20, 1}, {40, 100, 1}, {300, 1000, 3}} {
		served := 0
		for _, jobs := range goodJobs(t, New(size.jobs, size.candidates, time.Now())) {
			if jobs >= size.each {
				served++
			}
		}
		t.Logf("%+v: %d served", size, served)
		require.GreaterOrEqual(t, served*3, size.candidates*2, "%+v", size)
	}
}

// goodJobs counts the jobs that each candidate is eligible for and that suit them well.
func goodJobs(t *testing.T, sample *Market) map[scout.CandidateNum]int {
	market := &matchtest.Market{Catalogue: sample.Catalogue()}
	for i := range sample.Jobs {
		// Only Solr can apply keywords.
		if job := sample.Job(i); job.Scout.Keywords == "" {
			market.Jobs = append(market.Jobs, job)
		}
	}
	for i := range sample.Candidates {
		market.Candidates = append(market.Candidates, sample.Candidate(i))
	}
	settings, now := config.New(), sample.today
	run := &scout.Run{Date: scout.DateOf(now, settings.Zone), FrozenAt: now, Settings: settings.MatchSettings()}
	pool, _, err := market.Build(run)
	require.NoError(t, err)
	scorer, counts := match.NewScorer(pool, nil), map[scout.CandidateNum]int{}
	for i := range market.Jobs {
		audience, err := scorer.Matches(&market.Jobs[i])
		require.NoError(t, err)
		for _, member := range audience {
			if member.Fit >= scout.GoodFit {
				counts[member.Candidate]++
			}
		}
	}
	return counts
}
