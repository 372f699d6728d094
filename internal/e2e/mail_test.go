package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	netmail "net/mail"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/workflows"
)

// senderEnv is an identity, with a relay that counts as a test's.
func senderEnv(relayURL string) []string {
	return []string{
		"SCOUTMAIL_SMTP_URL=" + relayURL, "SCOUTMAIL_TEST_RELAY=" + relayURL,
		"SCOUTMAIL_QUIET_HOURS=none", "SCOUTMAIL_RETRY_DELAY=100ms",
		"SCOUTMAIL_SENDER_NAME=Sample Jobs", "SCOUTMAIL_SENDER_EMAIL=scout@jobs.example",
		"SCOUTMAIL_SENDER_POSTAL_ADDRESS=1 Sample St",
		"SCOUTMAIL_SENDER_CONTACT=help@jobs.example", "SCOUTMAIL_PUBLIC_URL=https://jobs.example",
		"SCOUTMAIL_SECRET=a-secret-that-is-only-for-these-tests",
	}
}

// mailSite returns a site where each of the candidates is eligible for each of five jobs.
func mailSite(t testing.TB, candidates int, relay relaytest.Options, env ...string) (*site, *relaytest.Server) {
	server := relaytest.Start(t, relay)
	s := newSite(t, append(senderEnv(server.URL()), env...)...)
	jobs, people := make([]scout.Job, 5), make([]scout.Candidate, candidates)
	for i := range jobs {
		jobs[i] = scout.Job{ID: fmt.Sprint("j", i), CompanyID: fmt.Sprint("co", i), Title: "Engineer"}
	}
	for i := range people {
		email := fmt.Sprintf("c%d@d%d.example", i, i%9)
		people[i] = scout.Candidate{ID: fmt.Sprint("c", i), Email: email, ConsentedAt: time.Unix(1e9, 0)}
	}
	s.put(jobs, people)
	return s, server
}

// shownSlot is a slot as `status --json` gives it.
type shownSlot struct {
	scout.SlotKey
	Status string
	scout.Tally
}

func (s *site) latestSlot() shownSlot {
	s.t.Helper()
	var status struct{ Slots []shownSlot }
	must(s.t, json.Unmarshal([]byte(s.ok("status", "--json")), &status))
	if len(status.Slots) == 0 {
		return shownSlot{}
	}
	return status.Slots[0]
}

func (s *site) wantSlot(status string, tally scout.Tally) {
	s.t.Helper()
	if got := s.latestSlot(); got.Status != status || got.Tally != tally {
		s.t.Fatalf("the slot is %s with %s; want %s with %s", got.Status, got.Tally, status, tally)
	}
}

func wantNoSecondCopy(t testing.TB, server *relaytest.Server) {
	t.Helper()
	if twice := server.Total() - len(server.Counts()); twice != 0 {
		t.Fatalf("%d mails were second copies", twice)
	}
}

// optOutLink returns a mail's one-click link, as it is on the server at base.
func optOutLink(t testing.TB, sent relaytest.Message, base string) string {
	t.Helper()
	message, err := netmail.ReadMessage(bytes.NewReader(sent.Data))
	must(t, err)
	return strings.Replace(strings.Trim(message.Header.Get("List-Unsubscribe"), "<>"), "https://jobs.example", base, 1)
}

// fullMailbox is a relay that refuses candidate c0's mail for as long as full holds.
func fullMailbox() (relay relaytest.Options, full *atomic.Bool) {
	full = new(atomic.Bool)
	full.Store(true)
	return relaytest.Options{Script: func(step relaytest.Step, recipient string) relaytest.Action {
		if step == relaytest.Rcpt && recipient == "c0@d0.example" && full.Load() {
			return relaytest.Action{Reply: "552 5.2.2 Mailbox full"}
		}
		return relaytest.Action{}
	}}, full
}

func TestADayOfMail(t *testing.T) {
	t.Parallel()
	relay, full := fullMailbox()
	s, server := mailSite(t, 20, relay, "SCOUTMAIL_TEST_RELAY=smtp://another.example")
	s.worker()
	morning := []string{"--slot", "morning", "--date", scout.DateOf(time.Now(), time.FixedZone("JST", 9*3600)).String()}
	with := func(args ...string) []string { return append(args, morning...) }

	s.fails(2, "no slot named", "mail", "--slot", "noon")
	if rows := strings.Count(s.ok(with("mail", "--dry-run")...), "\n"); rows != 1+20*3 {
		t.Fatalf("the dry run has %d rows", rows)
	}
	preview := s.ok("preview", "c1")
	if !strings.Contains(preview, "Engineer") || !strings.Contains(preview, "https://jobs.example") {
		t.Fatal(preview)
	}
	s.fails(1, "has no run", "mail", "--dry-run", "--slot", "morning", "--date", "2099-01-01")
	s.fails(1, "blackout date", with("mail", "--yes", "--blackout-dates", morning[3])...)
	s.fails(2, "no effect", with("mail", "--yes", "--jobs-per-mail", "1")...)
	s.fails(1, "20 mails to real people", with("mail")...)
	if server.Dials() != 0 {
		t.Fatal("the relay was reached before the first slot was confirmed")
	}

	first, second := s.start(with("mail", "--yes")...), s.start(with("mail", "--yes")...)
	first.exits(0)
	second.exits(0)
	if again := s.ok(with("mail")...); !strings.Contains(again, "already") {
		t.Fatal(again)
	}
	s.wantSlot("finished", scout.Tally{Planned: 20, Sent: 19, Failed: 1})
	if listed := s.ok(with("slot", "mails")...); !strings.Contains(listed, "c0,failed,RCPT TO: 552") {
		t.Fatal(listed)
	}
	full.Store(false)
	s.ok(with("slot", "redrive")...)
	s.wantSlot("finished", scout.Tally{Planned: 20, Sent: 20})
	wantNoSecondCopy(t, server)

	s.ok("run", "--slot", "evening")
	pairs := map[[2]string]bool{}
	rows := s.export("deliveries")
	for _, row := range rows {
		if row[4] == "sent" {
			pairs[[2]string{row[2], row[3]}] = true
		}
	}
	if len(rows) != 100 || len(pairs) != 100 || server.Total() != 40 {
		t.Fatalf("%d rows, %d pairs sent and %d mails", len(rows), len(pairs), server.Total())
	}
}

func TestMailRefusesToStartWithNoSender(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 2, relaytest.Options{}, "SCOUTMAIL_SENDER_POSTAL_ADDRESS=")
	s.fails(1, "SCOUTMAIL_SENDER_POSTAL_ADDRESS", "mail", "--slot", "morning")
	s.worker()
	s.ok("match")
	s.fails(1, "SCOUTMAIL_SENDER_POSTAL_ADDRESS", "mail", "--slot", "morning")
	s.wantSlot("", scout.Tally{})
}

func TestACancelledMatchStartsNoDispatch(t *testing.T) {
	t.Parallel()
	s, server := mailSite(t, 2, relaytest.Options{})
	// With no such collection, the match cannot get past indexing.
	worker := s.worker("--solr-collection", s.collection+"_absent")
	mail := s.start("mail", "--slot", "morning")
	eventually(t, "the match has started", func() bool {
		runs, err := s.store.Runs.RecentRuns(t.Context(), 1)
		return err == nil && len(runs) > 0
	})
	s.start("match", "--cancel").wait()
	mail.exits(1)
	s.wantSlot("abandoned", scout.Tally{})
	if server.Total() != 0 {
		t.Fatal("mail was sent")
	}
	worker.signal(syscall.SIGTERM)
	worker.wait()
	s.worker()
	s.ok("mail", "--slot", "morning")
	s.wantSlot("finished", scout.Tally{Planned: 2, Sent: 2})
}

func TestASlotSurvivesItsOperatorsAndItsRelay(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	down.Store(true)
	s, server := mailSite(t, 400, relaytest.Options{Script: func(step relaytest.Step, _ string) relaytest.Action {
		if step == relaytest.Connect && down.Load() {
			return relaytest.Action{Reply: "421 Not now"}
		}
		return relaytest.Action{}
	}}, "SCOUTMAIL_SEND_RATE=20")
	worker := s.worker()
	mail := s.start("mail", "--slot", "morning")
	mail.awaitStderr(t, "mail says what it waits for", "421 Not now")
	down.Store(false)
	progress := func() {
		sent := server.Total()
		eventually(t, "more mail is out", func() bool { return server.Total() > sent+2 })
	}
	progress()

	// A pause stands even if Temporal cannot be told.
	s.withoutTemporal().fails(1, "the order stands", "slot", "pause", "--slot", "morning")
	s.ok("slot", "pause", "--slot", "morning")
	if said := mail.exits(1).stderr.String(); !strings.Contains(said, "scoutmail slot resume") {
		t.Fatal(said)
	}
	s.ok("slot", "resume", "--slot", "morning")
	progress()

	// A schedule gives only the name.
	temporal := s.temporal()
	options := client.StartWorkflowOptions{TaskQueue: workflows.ControlQueue}
	trigger, err := temporal.ExecuteWorkflow(t.Context(), options, workflows.Slot, workflows.SlotInput{Name: "morning"})
	must(t, err)
	worker.signal(syscall.SIGTERM)
	worker.exits(0)
	s.worker()
	progress()

	key := s.latestSlot().SlotKey
	must(t, temporal.CancelWorkflow(t.Context(), workflows.DispatchID(key), ""))
	must(t, trigger.Get(t.Context(), nil))
	s.fails(1, "cancelled", "mail", "--slot", key.Name, "--date", key.Date.String())
	s.wantSlot("cancelled", scout.Tally{Planned: 400, Sent: server.Total(), Expired: 400 - server.Total()})
	wantNoSecondCopy(t, server)
}

func TestAWorkerJoinsASlotThatIsSending(t *testing.T) {
	t.Parallel()
	bothSending := make(chan struct{})
	s, server := mailSite(t, 200, relaytest.Options{Script: func(step relaytest.Step, _ string) relaytest.Action {
		if step == relaytest.EndOfData {
			return relaytest.Action{Wait: bothSending}
		}
		return relaytest.Action{}
	}}, "SCOUTMAIL_SMTP_CONNECTIONS=4", "SCOUTMAIL_SMTP_TIMEOUT=5m")
	s.worker()
	mail := s.start("mail", "--slot", "morning")
	eventually(t, "one worker is sending", func() bool { return server.Open() == 4 })
	s.worker()
	eventually(t, "both are", func() bool { return server.Open() == 8 })
	close(bothSending)
	mail.exits(0)
	s.wantSlot("finished", scout.Tally{Planned: 200, Sent: 200})
	wantNoSecondCopy(t, server)
}
