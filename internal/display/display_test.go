package display

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
	"scoutmail/internal/words"
)

func requireTitles[R any](t *testing.T, kind string, fields scout.Fields[R]) {
	for _, f := range fields {
		for _, lang := range words.Languages {
			id := "fields." + kind + "_" + f.Name
			require.NotEqual(t, id, say(lang, id), "internal/words/%s/fields.toml lacks this title", lang)
		}
	}
}

func TestEveryFieldHasATitleInEveryLanguage(t *testing.T) {
	requireTitles(t, "candidate", scout.CandidateFields)
	requireTitles(t, "job", scout.JobFields)
}

func lines(fields []Field) (lines []string) {
	for _, f := range fields {
		lines = append(lines, f.Title+": "+f.Value)
	}
	return lines
}

func TestOnlyFilledFieldsAreShown(t *testing.T) {
	zone := time.FixedZone("JST", 9*3600)
	c := &scout.Candidate{
		ID: "c1", Locale: scout.English, Status: scout.StatusPaused, Years: scout.Some(2.5),
		LastActiveAt: time.Date(2026, 3, 31, 15, 30, 0, 0, time.UTC),
		Locations:    []string{"東京都", "Remote"}, MinSalary: scout.Some[int64](5_000_000),
	}
	require.Equal(t, []string{
		"Candidate id: c1", "Language: English", "Status: Paused", "Last active: 2026-04-01 00:30",
		"Years: 2.5 years",
		"Locations: Tokyo, Remote", "Least salary: 5,000,000",
	}, lines(Candidate(scout.BuiltIn, c, words.English, zone)))

	j := &scout.Job{ID: "j1", Closed: true, Skills: []string{"Go", "SQL"}, DailyQuota: scout.Some(0)}
	require.Equal(t, []string{"求人ID: j1", "状態: 募集終了", "歓迎スキル: Go、SQL", "1日の配信上限: 0"},
		lines(Job(scout.BuiltIn, j, words.Japanese, zone)))
}

func TestOwnFieldsAreShownByTitleAndLabelsByName(t *testing.T) {
	catalogue, err := scout.NewCatalogue([]scout.Declaration{
		{Name: "english", Of: scout.OfCandidate, Type: scout.OwnLevel, Title: "英語力", TitleEN: "English"},
		{Name: "overtime", Of: scout.OfJob, Type: scout.OwnNumber},
	}, []scout.Label{
		{Field: "english", Code: "E2", Name: "ビジネス", NameEN: "Business", Rank: scout.Some(2.0)},
		{Field: "industries", Code: "I1", Name: "金融"},
	})
	require.NoError(t, err)
	j := &scout.Job{
		Industries: []string{"i1", "Space"},
		Own:        scout.OwnValues{}.With("overtime", "20"),
		OwnRules:   scout.OwnValues{}.With("scout_min_english", "E2"),
	}
	require.Equal(t, []string{
		"Status: Open", "Industries: 金融, Space", "English sought, at least: Business", "overtime: 20",
	}, lines(Job(catalogue, j, words.English, time.UTC)))
	require.Contains(t, lines(Job(catalogue, j, words.Japanese, time.UTC)), "英語力の下限: ビジネス")
	for _, lang := range words.Languages {
		for _, c := range catalogue.Conditions {
			require.NotContains(t, ConditionTitle(catalogue, c.Name, lang), "_")
		}
	}
}
