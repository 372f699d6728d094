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

func TestMostCandidatesHaveAJobThatSuitsThemWell(t *testing.T) {
	const jobs, candidates = 100, 200
	settings, now := config.New(), time.Now()
	sample, market := New(jobs, candidates, now), &matchtest.Market{}
	for i := range jobs {
		// Only Solr can apply keywords.
		if job := sample.Job(i); job.Scout.Keywords == "" {
			market.Jobs = append(market.Jobs, job)
		}
	}
	for i := range candidates {
		market.Candidates = append(market.Candidates, sample.Candidate(i))
	}
	run := &scout.Run{Date: scout.DateOf(now, settings.Zone), FrozenAt: now, Settings: settings.MatchSettings()}
	pool, _, err := market.Build(run)
	require.NoError(t, err)
	scorer, suited := match.NewScorer(pool, nil), map[scout.CandidateNum]bool{}
	for i := range market.Jobs {
		audience, err := scorer.Matches(&market.Jobs[i])
		require.NoError(t, err)
		for _, member := range audience {
			if member.Fit >= scout.GoodFit {
				suited[member.Candidate] = true
			}
		}
	}
	require.Greater(t, len(suited), candidates*3/4)
}
