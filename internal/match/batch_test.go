package match_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

// Only an audience of several blocks has pairs that are dropped for their occupations alone.
func TestLargeAudiencesLoseNoPairThatMatters(t *testing.T) {
	run, now := newRun()
	run.Settings.ChunkJobs, run.Settings.ShortlistSize = 5, 2
	run.Settings.ShardCandidates = rangeSize
	g := matchtest.NewGenerator(22, now)
	m := g.Market(12, 4000)
	m.OptOuts, m.Exclusions, m.History = nil, nil, nil
	for i := range m.Candidates {
		c := &m.Candidates[i]
		c.Email, c.CompanyID, c.BlockedCompanies = fmt.Sprintf("u%d@mail.example", i), "", nil
	}
	for i := range m.Jobs {
		job := &m.Jobs[i]
		job.Occupations, job.Scout = g.Candidate("").Occupations, scout.Conditions{}
		job.Locations, job.SalaryMax = nil, scout.Some(int64(6+g.IntN(3))*1_000_000)
		job.Boost = scout.Some(float64(g.IntN(3) * 10))
	}
	if pairs := holdAgainstOracle(t, g, m, run); pairs < 2500*len(m.Jobs)*3/4 {
		t.Errorf("only %d pairs are eligible, which proves little", pairs)
	}
}

func TestAWorkerGoesOnWithAPoolThatHasForgottenSomeone(t *testing.T) {
	run, now := newRun()
	m := matchtest.NewGenerator(23, now).Market(40, 100)
	m.Candidates[0].Title, m.Candidates[0].Skills = "Abacus Keeper", []string{"Abacus"}
	pool, chunks, err := m.Build(run)
	must(t, err)
	jobs, _ := m.Versions()
	score := func(pool *match.Pool, bestSoFar *match.BestSoFar) []scout.Audience {
		shortlister := match.NewShortlister(pool, keywordSets(m, chunks[0].Terms), nil, bestSoFar)
		for _, job := range chunks[0].Jobs {
			must(t, shortlister.Add(jobs[job.Num-1], job.IDOrder))
		}
		audiences, _ := shortlister.Finish()
		return audiences
	}
	bestSoFar := match.NewBestSoFar(pool)
	score(pool, bestSoFar)

	forgetful := decoded(t, encoded(t, pool))
	forgetful.Forget([]scout.CandidateNum{1}, jobs)
	require.Equal(t, score(forgetful, match.NewBestSoFar(forgetful)), score(forgetful, bestSoFar))
}
