package e2e

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"scoutmail/internal/localstack"
)

// elsewhere are connection settings that the local stack's commands must ignore.
var elsewhere = []string{
	"SCOUTMAIL_MYSQL_DSN=nobody@unix(/nonexistent)/none", "SCOUTMAIL_SMTP_URL=not a URL", "TEMPORAL_API_KEY=key",
}

func answers(address string) bool {
	conn, err := net.Dial("tcp", address)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

func TestDemoMatchesAndMailsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := &site{t: t, dir: t.TempDir()}
	s.env = append(append(cleanEnv(), "TMPDIR="+s.dir), elsewhere...)
	said := s.follow(tutorialSteps(t, 1, 1))
	if !regexp.MustCompile(`(?s)is published.* 1,000 candidates.*\b[1-9]\d\d sent.* are invented`).MatchString(said) {
		t.Errorf("the demo says\n%s", said)
	}
	pages := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindAllString(said, -1)
	for _, address := range pages {
		if answers(address) {
			t.Errorf("%s is still served", address)
		}
	}
	if left, err := os.ReadDir(s.dir); err != nil || len(left) > 0 || len(pages) < 2 {
		t.Errorf("the demo named %v and left %v, %v", pages, left, err)
	}
}

func TestTheLocalStackFromUpToDown(t *testing.T) {
	t.Parallel()
	s := &site{t: t, dir: t.TempDir()}
	home := filepath.Join(s.dir, "home")
	stack, err := localstack.Open(home)
	must(t, err)
	t.Cleanup(func() { must(t, stack.Down(context.Background())) })
	s.env = append(cleanEnv(), "SCOUTMAIL_HOME="+home)
	misdirected := &site{t: t, dir: t.TempDir(), env: append(append(cleanEnv(), "SCOUTMAIL_HOME="+home), elsewhere...)}
	// The worker has the defaults that the tutorial's reader has.
	misdirected.env = append(misdirected.env, "SCOUTMAIL_PACING=adaptive", "SCOUTMAIL_MIN_FIT=50")
	misdirected.write("scoutmail.toml", "mysql_ca_file = 'theirs.pem'\nsolr_collection = 'theirs'\n")
	openLink(t, misdirected.ok("up")).sees("/", "No match has run yet")
	endpoints, err := stack.Endpoints()
	must(t, err)
	exports := misdirected.ok("env")
	if !strings.Contains(exports, "export SCOUTMAIL_MYSQL_DSN='"+endpoints.MySQLDSN+"'\n") {
		t.Errorf("env prints\n%s", exports)
	}

	s.copyExamples()
	s.follow(tutorialSteps(t, 2, 2))
	s.ok("import", "candidates", "examples/candidates.jsonl")
	must(t, stack.Kill("worker"))
	must(t, stack.Kill(localstack.MySQL))
	said := s.start("up").exits(0).stderr.String()
	if !strings.Contains(said, "MySQL") || strings.Contains(said, "Solr") {
		t.Errorf("up should restart only what is down, and says\n%s", said)
	}
	s.follow(tutorialSteps(t, 3, 3))
	s.ok("mail", "--slot", "morning")
	response, err := http.Get(endpoints.MailpitUI + "/api/v1/messages")
	must(t, err)
	defer response.Body.Close()
	var mailbox struct{ Total int }
	must(t, json.NewDecoder(response.Body).Decode(&mailbox))
	if mailbox.Total != 5 {
		t.Errorf("Mailpit has %d mails for the 5 example candidates", mailbox.Total)
	}

	misdirected.ok("down")
	for _, name := range []localstack.Service{
		"worker", "serve", localstack.MySQL, localstack.Solr, localstack.Temporal, localstack.Mailpit,
	} {
		if stack.Running(name) {
			t.Errorf("%s is still running", name)
		}
	}
	s.fails(1, "scoutmail up", "status")
}
