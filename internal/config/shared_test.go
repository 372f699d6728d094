package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/config"
	"scoutmail/internal/digest"
)

func TestAnotherHostAdoptsTheSharedSettingsAndNoSecret(t *testing.T) {
	folder := t.TempDir()
	aliases := filepath.Join(folder, "aliases")
	require.NoError(t, os.WriteFile(aliases, []byte("bees, apiary"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "en.tmpl"), []byte("{{/* nothing */}}"), 0o600))
	first := config.New()
	require.NoError(t, first.Load([]string{
		"SCOUTMAIL_TIME_ZONE=Europe/Paris", "SCOUTMAIL_MIN_SCORE=12.5", "SCOUTMAIL_SLOT_VALIDITY=90m",
		"SCOUTMAIL_ALIASES_FILE=" + aliases, "SCOUTMAIL_TEMPLATES=" + folder,
		"SCOUTMAIL_SECRET=hidden", "SCOUTMAIL_OLD_SECRETS=hidden", "SCOUTMAIL_SMTP_URL=smtp://u:hidden@relay",
		"SCOUTMAIL_SOURCE_DSN=u:hidden@/site", "SCOUTMAIL_MYSQL_DSN=u:hidden@/db",
		"SCOUTMAIL_WEBHOOK_TOKEN=hidden-hidden-hidden", "SCOUTMAIL_CONSOLE_PASSWORD=hidden-hidden",
	}))
	require.NoError(t, first.Validate())
	shared := first.Shared(digest.ReadTemplates)
	require.NotContains(t, fmt.Sprintf("%#v", shared), "hidden")
	require.NoError(t, os.RemoveAll(folder))

	second, err := config.New().With(shared)
	require.NoError(t, err)
	require.NoError(t, second.Validate())
	require.Equal(t, shared, second.Shared(digest.ReadTemplates))
	require.Equal(t, first.MatchSettings(), second.MatchSettings())
	require.Equal(t, "Europe/Paris", second.Zone.String())
}
