package masschange

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

// judge returns the findings where the first rows of the stored records are in the input, and edit changes some.
func judge[R any](t *testing.T, checks []Check[R], stored []R, rows int, edit func(i int, r *R)) []Finding {
	t.Helper()
	tally := NewTally(checks)
	for i := range stored[:rows] {
		wanted := stored[i]
		edit(i, &wanted)
		tally.Add(&stored[i], &wanted)
	}
	findings, err := tally.Findings(func(visit func(*R)) error {
		for i := range stored {
			visit(&stored[i])
		}
		return nil
	})
	require.NoError(t, err)
	return findings
}

func TestThresholdsServeEverySize(t *testing.T) {
	all := func(int) bool { return true }
	for name, c := range map[string]struct {
		stored, rows int
		unblocks     func(i int) bool
		mass         bool
	}{
		"a tiny file":            {9, 9, all, false},
		"all of 20":              {20, 20, all, true},
		"a few of 20":            {20, 20, func(i int) bool { return i < 12 }, false},
		"a twentieth of 200,000": {200_000, 200_000, func(i int) bool { return i%80 == 0 }, false},
		"a seventh of 200,000":   {200_000, 200_000, func(i int) bool { return i%28 == 0 }, true},
		"the last thousand":      {200_000, 200_000, func(i int) bool { return i >= 199_000 }, true},
		"a short list of edits":  {200_000, 80, all, false},
		"a long list of edits":   {200_000, 800, all, true},
	} {
		stored := make([]candidate, c.stored)
		for i := 0; i < len(stored); i += 4 {
			stored[i].BlockedCompanies = []string{"co"}
		}
		checks := Candidates(scout.BuiltIn, func(*candidate) time.Time { return time.Time{} })
		findings := judge(t, checks, stored, c.rows, func(i int, wanted *candidate) {
			if c.unblocks(i) {
				wanted.BlockedCompanies = nil
			}
		})
		require.Equal(t, c.mass, len(findings) > 0, name)
	}
}

func TestConsentAndStatusComingBackAreNoticed(t *testing.T) {
	checks := Candidates(scout.BuiltIn, func(*candidate) time.Time { return time.Time{} })
	stored := make([]candidate, 10_000)
	for i := range stored {
		stored[i].Status = scout.StatusPaused
	}
	revive := func(_ int, c *candidate) { c.Status, c.ConsentedAt = scout.StatusActive, time.Now() }
	require.Equal(t, []Finding{
		{Change: "gain it", Among: "candidates without consented_at", Count: 5000, Of: 10_000},
		{Change: "become active", Among: "paused or withdrawn candidates", Count: 5000, Of: 10_000},
	}, judge(t, checks, stored, 5000, revive))
	// A day's edits may list only those who came back.
	require.Empty(t, judge(t, checks, stored, 200, revive))
}

func TestEachWideningOfJobsIsNoticed(t *testing.T) {
	now := time.Now()
	stored := make([]job, 20)
	for i := range stored {
		stored[i] = job{
			CompanyID: fmt.Sprintf("%04d", i), Closed: i < 5, ClosesAt: now.Add(time.Hour),
			Locations: []string{"東京都"}, SalaryMax: scout.Some[int64](6_000_000), DailyQuota: scout.Some(5),
			Scout: scout.Conditions{
				Occupations: []string{"a"}, Industries: []string{"b"}, Skills: []string{"c"}, Keywords: "Go",
				MinYears: scout.Some(1.0), MaxYears: scout.Some(9.0), ActiveDays: scout.Some(30),
			},
		}
	}
	for want, edit := range map[string]func(*job){
		"open again":        func(j *job) { j.Closed = false },
		"company_id":        func(j *job) { j.CompanyID = j.CompanyID[1:] },
		"unit":              func(j *job) { j.SalaryMax.V /= 12 },
		"salary_max":        func(j *job) { j.SalaryMax = scout.Opt[int64]{} },
		"closes_at":         func(j *job) { j.ClosesAt = time.Time{} },
		"daily_quota":       func(j *job) { j.DailyQuota = scout.Opt[int]{} },
		"locations":         func(j *job) { j.Locations = nil },
		"scout_occupations": func(j *job) { j.Scout.Occupations = nil },
		"scout_industries":  func(j *job) { j.Scout.Industries = nil },
		"scout_skills":      func(j *job) { j.Scout.Skills = nil },
		"scout_min_years":   func(j *job) { j.Scout.MinYears.V = 0 },
		"scout_max_years":   func(j *job) { j.Scout.MaxYears = scout.Opt[float64]{} },
		"scout_active_days": func(j *job) { j.Scout.ActiveDays = scout.Opt[int]{} },
		"scout_keywords":    func(j *job) { j.Scout.Keywords = "" },
	} {
		findings := judge(t, Jobs(scout.BuiltIn, now), stored, len(stored), func(_ int, j *job) { edit(j) })
		require.Len(t, findings, 1, want)
		require.Contains(t, findings[0].String(), want)

		narrowed, wanted := stored[0], stored[0]
		edit(&wanted)
		NarrowJob(scout.BuiltIn, &narrowed, &wanted)
		require.Equal(t, stored[0], narrowed, want)
	}
	require.Empty(t, judge(t, Jobs(scout.BuiltIn, now), stored, len(stored), func(_ int, j *job) {
		j.SalaryMax.V, j.ClosesAt, j.Closed, j.Title = 7_000_000, now.Add(24*time.Hour), true, "New"
	}))
}

func TestOnlyALooserFrequencyIsNoticed(t *testing.T) {
	checks := Candidates(scout.BuiltIn, func(*candidate) time.Time { return time.Time{} })
	limit := map[scout.Frequency]int{"": 0, scout.EverySlot: 0, scout.Daily: 1, scout.Weekly: 2}
	for from := range limit {
		for to := range limit {
			stored := slices.Repeat([]candidate{{Frequency: from}}, 100)
			findings := judge(t, checks, stored, len(stored), func(_ int, c *candidate) { c.Frequency = to })
			require.Equal(t, limit[to] < limit[from], len(findings) > 0, "%q to %q", from, to)
		}
	}
}
