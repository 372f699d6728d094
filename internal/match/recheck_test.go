package match_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
)

func TestARecheckAgreesWithTheOracle(t *testing.T) {
	run, now := newRun()
	recheck, err := match.NewRecheck(run)
	require.NoError(t, err)
	passed, failed := 0, 0
	for seed := range uint64(5) {
		g := matchtest.NewGenerator(seed, now)
		m := g.Market(30, 60)
		g.Extend(m)
		recheck := recheck.WithCatalogue(m.Catalogue, m.Catalogue)
		m.OptOuts, m.Exclusions = nil, nil
		for i := range m.Candidates {
			c := &m.Candidates[i]
			c.Status, c.ConsentedAt, c.CompanyID, c.BlockedCompanies = scout.StatusActive, now, "", nil
		}
		oracle, err := matchtest.NewOracle(m, run)
		require.NoError(t, err)
		jobs, candidates := m.Versions()
		for _, job := range jobs {
			job.Closed, job.ClosesAt, job.Scout.Keywords = false, now.AddDate(1, 0, 0), ""
			for _, c := range candidates {
				rule := recheck.Fails(c, &job.Job, "")
				eligible := oracle.Eligible(&job.Job, &c.Candidate)
				require.Equal(t, eligible, rule == "", "seed %d, %s, %s", seed, job.ID, c.ID)
				if rule == "" {
					passed++
				} else {
					failed++
				}
			}
		}
	}
	require.Greater(t, min(passed, failed), 200)
}

func TestARecheckTrustsKeywordsOnlyWhileBothSidesStand(t *testing.T) {
	run, _ := newRun()
	run.Revision = 5
	recheck, err := match.NewRecheck(run)
	require.NoError(t, err)
	job := &scout.Job{Scout: scout.Conditions{Keywords: "go"}}
	same, rewritten := &scout.CandidateVersion{TextRevision: 5}, &scout.CandidateVersion{TextRevision: 6}
	require.Empty(t, recheck.Fails(same, job, "go"))
	require.Equal(t, match.RuleKeywords, recheck.Fails(same, job, "rust"))
	require.Equal(t, match.RuleKeywords, recheck.Fails(rewritten, job, "go"))
	require.Empty(t, recheck.Fails(rewritten, &scout.Job{}, "go"))
}

func TestARecheckFollowsALabelThatMovedAfterTheRun(t *testing.T) {
	run, _ := newRun()
	withParent := func(parent string) *scout.Catalogue {
		catalogue, err := scout.NewCatalogue(nil, []scout.Label{
			{Field: "industries", Code: "finance"}, {Field: "industries", Code: "crypto", Parent: parent},
		})
		require.NoError(t, err)
		return catalogue
	}
	then, now := withParent(""), withParent("finance")
	c, job := &scout.CandidateVersion{}, &scout.JobVersion{}
	c.Refused.Industries, job.Industries = []string{"finance"}, []string{"crypto"}
	recheck, err := match.NewRecheck(run)
	require.NoError(t, err)

	unchanged, moved := recheck.WithCatalogue(then, then), recheck.WithCatalogue(then, now)
	require.False(t, unchanged.Needed(c, job))
	require.Empty(t, unchanged.Fails(c, &job.Job, ""))
	require.True(t, moved.Needed(c, job))
	require.Equal(t, match.Rule("refused_industries"), moved.Fails(c, &job.Job, ""))
}

// BenchmarkRecheck times one check of a pair that passes, which is the usual and the slower case.
func BenchmarkRecheck(b *testing.B) {
	run, now := newRun()
	recheck, err := match.NewRecheck(run)
	require.NoError(b, err)
	c := &scout.CandidateVersion{Candidate: scout.Candidate{
		Occupations: []string{"sales", "backend"}, Skills: []string{"Go", "Figma", "簿記", "SQL"},
		Locations: []string{"大阪府", "Tokyo"}, Years: scout.Some(5.0), LastActiveAt: now,
	}}
	job := &scout.Job{Locations: []string{"東京都"}, SalaryMax: scout.Some[int64](6_000_000), Scout: scout.Conditions{
		Occupations: []string{"backend"}, Skills: []string{"sql"},
		MinYears: scout.Some(3.0), ActiveDays: scout.Some(30),
	}}
	for b.Loop() {
		if rule := recheck.Fails(c, job, ""); rule != "" {
			b.Fatal(rule)
		}
	}
}
