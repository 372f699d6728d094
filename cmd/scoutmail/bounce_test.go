package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/store"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestBounceTellsDoneFromTryAgain(t *testing.T) {
	dsn, maildir := testbed.MySQL(t), t.TempDir()
	environ := []string{
		"SCOUTMAIL_HOME=" + t.TempDir(), "SCOUTMAIL_MYSQL_DSN=" + dsn,
		"SCOUTMAIL_PUBLIC_URL=https://jobs.example", "SCOUTMAIL_SECRET=a-secret-that-is-only-for-tests",
	}
	bounce := func(status int, input string, args ...string) string {
		t.Helper()
		var said strings.Builder
		got := run(t.Context(), append([]string{"bounce"}, args...), environ, strings.NewReader(input), &said, &said)
		require.Equal(t, status, got, said.String())
		return said.String()
	}
	const returned = "From: mailer-daemon@example.net\n\n550 5.1.1 User unknown\n\n"
	require.NoError(t, os.Mkdir(filepath.Join(maildir, "new"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(maildir, "new", "1.host"), []byte(returned), 0o600))

	t.Log("nothing can be recorded before the database is migrated")
	bounce(exitTryAgain, "no header")
	bounce(exitTryAgain, "", maildir)
	db, err := store.Open(dsn)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Migrate(t.Context()))

	require.Contains(t, bounce(exitDone, "no header"), "it is kept")
	require.Contains(t, bounce(exitDone, "", "--kept"), "not a mail message")
	require.Equal(t, "no header", bounce(exitDone, "", "--show", "1"))

	const untied = "hard bounce: nothing changed; it identifies no mail that was sent from here\n"
	require.Equal(t, untied, bounce(exitDone, "", maildir))
	require.FileExists(t, filepath.Join(maildir, "cur", "1.host:2,S"))
	require.Empty(t, bounce(exitDone, "", maildir))
	mbox := strings.Repeat("From MAILER-DAEMON Wed Apr  1 08:00:00 2026\n"+returned, 2)
	require.Equal(t, untied+untied, bounce(exitDone, mbox))
	bounce(exitFailed, "", filepath.Join(maildir, "missing.eml"))
}
