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
	s.catalogue = scout.BuiltIn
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
		"locations":         {"Tokyo", "not given"},
		"salary_max":        {"up to 12000000", "at least 5000000"},
		"scout_occupations": {"any of sales, legal", "not given"},
		"scout_industries":  {"", "not given"},
		"scout_skills":      {"all of Go, SQL", "Go, C"},
		"scout_years":       {"from 0 up to 7.5 years", "0 years"},
		"scout_active_days": {"since 2026-04-03 (7 days)", "2026-04-10"},
	} {
		require.Equal(t, want[0], s.asks(rule).String())
		require.Equal(t, want[1], s.has(rule, c, false).String())
	}
	require.Equal(t, "0 年以上 7.5 年以下", s.asks("scout_years").In(words.Japanese))
	s.job.Scout.MinYears, s.job.Scout.MaxYears = scout.Some(1.0), scout.Opt[float64]{}
	require.Equal(t, "from 1 year", s.asks("scout_years").String())
}

func TestOwnRulesShowLabelsByNameInEachLanguage(t *testing.T) {
	catalogue, err := scout.NewCatalogue([]scout.Declaration{
		{Name: "english", Of: scout.OfCandidate, Type: scout.OwnLevel},
		{Name: "overtime", Of: scout.OfJob, Type: scout.OwnNumber},
	}, []scout.Label{
		{Field: "english", Code: "1", Name: "日常会話", NameEN: "Conversational", Rank: scout.Some(1.0)},
		{Field: "english", Code: "2", Name: "ビジネス", NameEN: "Business", Rank: scout.Some(2.0)},
		{Field: "industries", Code: "hr", Name: "人材", NameEN: "Staffing"},
	})
	require.NoError(t, err)
	s := &subject{run: &scout.Run{}, job: &scout.JobVersion{}, catalogue: catalogue}
	s.job.Job = scout.Job{
		Locations: []string{"13113", "Portland", "ME"}, Industries: []string{"hr"},
		OwnRules: scout.OwnValues{}.With("scout_min_english", "2"),
	}
	c := &scout.CandidateVersion{Candidate: scout.Candidate{
		Locations: []string{"関東"}, Refused: scout.Categories{Industries: []string{"人材"}},
		Own: scout.OwnValues{}.With("english", "1"), OwnRules: scout.OwnValues{}.With("accepted_max_overtime", "20"),
	}}
	for rule, want := range map[match.Rule][4]string{
		"scout_min_english":     {"at least Business", "Conversational", "ビジネス 以上", "日常会話"},
		"refused_industries":    {"Staffing", "not Staffing", "人材", "人材 以外"},
		"accepted_max_overtime": {"not given", "at most 20", "未入力", "20 以下"},
		"locations": {
			"any of Shibuya (Tokyo), Portland, ME", "Kanto", "東京都渋谷区、Portland, ME のいずれか", "関東",
		},
	} {
		asks, has := s.asks(rule), s.has(rule, c, false)
		require.Equal(t, want, [4]string{asks.String(), has.String(), asks.In(words.Japanese), has.In(words.Japanese)})
		require.True(t, s.isWorthShowing(rule, &c.Candidate), rule)
	}
	for _, unset := range []match.Rule{"scout_max_english", "accepted_industries"} {
		require.False(t, s.isWorthShowing(unset, &c.Candidate), unset)
	}
}
