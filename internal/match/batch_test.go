package match_test

import (
	"fmt"
	"testing"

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
