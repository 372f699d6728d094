package explain

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

func TestBothSidesOfARule(t *testing.T) {
	day := time.Date(2026, 4, 10, 0, 0, 0, 0, time.UTC)
	s := &subject{run: &scout.Run{Date: scout.DateOf(day, time.UTC)}, zone: time.UTC, job: &scout.JobVersion{}}
	s.job.Job = scout.Job{
		CompanyID: "acme", Locations: []string{"東京都"}, SalaryMax: scout.Some[int64](12_000_000),
		Scout: scout.Conditions{
			Occupations: []string{"sales", "legal"}, Skills: []string{"Go", "SQL"},
			MinYears: scout.Some(0.0), MaxYears: scout.Some(7.5), ActiveDays: scout.Some(7),
		},
	}
	c := &scout.CandidateVersion{Candidate: scout.Candidate{
		Status: scout.StatusPaused, ConsentedAt: day, LastActiveAt: day, CompanyID: "acme",
		Skills: []string{"Go", "C"}, Years: scout.Some(0.0), MinSalary: scout.Some[int64](5_000_000),
	}}
	for rule, want := range map[match.Rule][2]string{
		"consent":           {"consent, and no opt-out", "consented 2026-04-10, but paused"},
		"blocks":            {"employer acme", "works there"},
		"locations":         {"東京都", "not given"},
		"salary_max":        {"up to 12000000", "at least 5000000"},
		"scout_occupations": {"any of sales, legal", "not given"},
		"scout_industries":  {"", "not given"},
		"scout_skills":      {"all of Go, SQL", "Go, C"},
		"scout_years":       {"from 0 up to 7.5", "0"},
		"scout_active_days": {"since 2026-04-03 (7 days)", "2026-04-10"},
	} {
		require.Equal(t, want[0], s.asks(rule).String())
		require.Equal(t, want[1], s.has(rule, c, false).String())
	}
	require.Equal(t, "0 以上 7.5 以下", s.asks("scout_years").In(words.Japanese))
}
