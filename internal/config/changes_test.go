package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/digest"
	"scoutmail/internal/scout"
)

func TestParseChanges(t *testing.T) {
	base := scout.Scoring{Weights: scout.Weights{Title: 3}}
	folder := func(phrases string) string {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "en.tmpl"), []byte(phrases), 0o600))
		return "templates=" + dir
	}
	const subject = `{{define "subject"}}Hello{{end}}`
	got, err := ParseChanges(
		[]string{"weight_salary=2", "min-fit=0", "pacing=off", "jobs_per_mail=5", folder(subject)},
		base, digest.ReadTemplates)
	require.NoError(t, err)
	require.Equal(t, scout.Changes{
		Scoring: &scout.Scoring{Weights: scout.Weights{Title: 3, Salary: 2}}, MinFit: new(scout.Fit(0)),
		Pacing: scout.PacingOff, JobsPerMail: 5, Templates: &scout.Templates{"en.tmpl": subject},
	}, got)

	got, err = ParseChanges(nil, base, digest.ReadTemplates)
	require.NoError(t, err)
	require.Zero(t, got)

	for want, assignments := range map[string][]string{
		"not KEY=VALUE":             {"pacing"},
		"it can change min_fit":     {"pair_cooldown_days=1"},
		"given twice":               {"min_fit=1", "min_fit=2"},
		"adaptive or off":           {"pacing=fast"},
		"must be from 1 to 20":      {"jobs_per_mail=0"},
		"min_fit is NaN":            {"min_fit=NaN"},
		"every weight is 0":         {"weight_title=0"},
		"no such file or directory": {"templates=" + filepath.Join(t.TempDir(), "missing")},
		"subject is empty":          {folder(`{{define "subject"}}{{""}}{{end}}`)},
	} {
		_, err := ParseChanges(assignments, base, digest.ReadTemplates)
		require.ErrorContains(t, err, want)
	}
}
