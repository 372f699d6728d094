//go:build postfix

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/scout"
)

func TestThePostfixRecipe(t *testing.T) {
	const secret, live = "a-secret-that-is-only-for-these-tests", 8
	s := emptySite(t)
	server := startPostfix(t,
		fmt.Sprintf("mysql_dsn = %q\npublic_url = 'https://jobs.example'\nsecret = %q\n", s.dsn, secret))
	// The relay comes from the recipe's settings file.
	identity := slices.DeleteFunc(senderEnv(""), func(entry string) bool { return strings.HasSuffix(entry, "=") })
	s.open(append(identity, "SCOUTMAIL_SECRET="+secret, "SCOUTMAIL_CONFIG="+server.dir+"/etc/scoutmail.toml",
		"SCOUTMAIL_SMTP_CA_FILE="+server.dir+"/ca.pem", "SCOUTMAIL_SMTP_CONNECTIONS=4")...)

	names := []string{"gone", "refused"}
	for i := range live {
		names = append(names, fmt.Sprint("live", i))
	}
	var people []scout.Candidate
	for _, name := range names {
		email := name + "@people.example"
		people = append(people, scout.Candidate{ID: name, Email: email, ConsentedAt: time.Unix(1e9, 0)})
	}
	s.put([]scout.Job{{ID: "j1", CompanyID: "co1", Title: "Engineer"}}, people)

	t.Log("a wrong password pauses the slot, and costs no mail")
	worker := s.worker("--smtp-url", "smtp://scoutmail:wrong@"+server.addr)
	s.fails(1, "535", "mail", "--slot", "morning", "--yes")
	s.wantSlot("paused", scout.Tally{Planned: len(people), Pending: len(people)})
	worker.signal(syscall.SIGTERM)
	worker.exits(0)

	t.Log("with the right one, throttled mail is retried, and both dead addresses are suppressed")
	s.worker()
	s.ok("slot", "resume", "--slot", "morning")
	s.ok("mail", "--slot", "morning")
	eventually(t, "Postfix has delivered and returned the mail", func() bool {
		log := server.read("log")
		return strings.Count(log, "delivered to maildir") >= live && strings.Contains(log, "delivered to command")
	})
	s.wantSlot("finished", scout.Tally{Planned: len(people), Sent: live, Bounced: 1, Failed: 1})
	suppressed := s.export("suppressions")
	require.Len(t, suppressed, 2)
	require.Contains(t, fmt.Sprint(suppressed), "gone@people.example")
	require.Contains(t, fmt.Sprint(suppressed), "refused@people.example")
	require.Contains(t, server.read("log"), "Message delivery request rate limit exceeded")

	inbox, err := os.ReadDir(server.dir + "/mail/inbox/new")
	must(t, err)
	require.Len(t, inbox, live)
	mail := server.read("mail/inbox/new/" + inbox[0].Name())
	require.Contains(t, mail, "with ESMTPSA", "it came with TLS and a login")
	require.Contains(t, mail, "Return-Path: <bounces+")
}
