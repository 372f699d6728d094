//go:build record

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"scoutmail/internal/relay/relaytest"
)

var formatNumber = flag.Int("format", 0, "number of the format that TestRecordRelease records")

// TestRecordRelease has a released binary write what TestUpgrade opens and what the workflows' tests replay.
func TestRecordRelease(t *testing.T) {
	if *released == "" || *formatNumber == 0 {
		t.Fatal("give -released and -format")
	}
	format := fmt.Sprint("format-", *formatNumber)
	t.Run("live", func(t *testing.T) {
		t.Parallel()
		recordLive(t, filepath.Join("testdata", format, "live"))
	})
	t.Run("trial", func(t *testing.T) {
		t.Parallel()
		recordTrial(t, filepath.Join("testdata", format, "trial"))
	})
	t.Run("workflows", func(t *testing.T) {
		t.Parallel()
		recordWorkflowsInFlight(t, filepath.Join(root, "workflows", "testdata", format))
	})
}

// releasedSite returns a site of the released binary that has imported testdata/market.
func releasedSite(t *testing.T, relay *relaytest.Server) *site {
	s := siteRunning(t, *released, fixtureEnv(relay)...)
	for _, kind := range []string{"companies", "jobs", "candidates", "optouts", "exclusions", "history"} {
		path, err := filepath.Abs(filepath.Join("testdata", "market", kind+".csv"))
		must(t, err)
		s.ok("import", kind, path)
	}
	return s
}

func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	p.exits(0)
}

// order runs a command that enters the audit log, where the login of whoever records does not belong.
func (s *site) order(args ...string) *process {
	return s.start(append(args, "--by", "sample-staff")...)
}

// recording is a site whose state and answers are saved as a fixture.
type recording struct {
	*site
	fixture string
}

func startRecording(t *testing.T, relay *relaytest.Server, fixture string) *recording {
	must(t, os.MkdirAll(filepath.Dir(fixture), 0o755))
	// This fails if the fixture exists, because what a release wrote is never replaced.
	must(t, os.Mkdir(fixture, 0o755))
	return &recording{site: releasedSite(t, relay), fixture: fixture}
}

func (r *recording) save(name, text string) {
	for _, local := range []string{"DEFINER", "127.0.0.1", r.dir, r.collection, r.namespace} {
		if strings.Contains(text, local) {
			r.t.Errorf("%s holds %q, which belongs to this machine", name, local)
		}
	}
	must(r.t, os.WriteFile(filepath.Join(r.fixture, name), []byte(text), 0o644))
}

// saveState saves the database, and what the release answers from it. Each of pairs is "CANDIDATE JOB".
func (r *recording) saveState(exports []string, pairs ...string) {
	r.save("dump.sql", r.sqlDump())
	history, err := os.ReadFile("testdata/market/history.csv")
	must(r.t, err)
	r.save("imported-history.csv", string(history))
	for _, name := range append(exports, "audiences", "shortlists", "matches", "deliveries") {
		r.save("export-"+name+".csv", r.ok("export", name))
	}
	for _, name := range []string{"current_shortlists", "current_best_candidates", "scout_deliveries"} {
		r.save("view-"+name+".csv", r.view(name).csv())
	}
	for _, id := range []string{"has-link", "blocks-group"} {
		r.save("candidate-"+id+".json", r.ok("export", "candidate", id))
	}
	r.saveExplanations("explain-pairs.json", pairs...)
	r.saveExplanations("explain-jobs.json", "--job j1", "--job j2", "--job j11")
}

func (r *recording) saveExplanations(name string, arguments ...string) {
	var answers []json.RawMessage
	for _, words := range arguments {
		answer := r.ok(append([]string{"explain", "--json"}, strings.Fields(words)...)...)
		answers = append(answers, json.RawMessage(answer))
	}
	text, err := json.MarshalIndent(answers, "", " ")
	must(r.t, err)
	r.save(name, string(text)+"\n")
}

func slotOfFixture(name string, command ...string) []string {
	return append(command, "--slot", name, "--date", fixtureDate)
}

func recordLive(t *testing.T, fixture string) {
	// The relay stalls on the mail that brings untilStall to zero, and defers some people's mail until then.
	var untilStall atomic.Int32
	stillPending := []string{addressOf("held"), addressOf("left-in-pause")}
	stalled, paused := make(chan struct{}), make(chan struct{})
	relay := relaytest.Start(t, relaytest.Options{Script: func(step relaytest.Step, to string) relaytest.Action {
		switch {
		case step == relaytest.Rcpt && to == addressOf("bounced"):
			return relaytest.Action{Reply: "550 5.1.1 No such user"}
		case step == relaytest.Rcpt && untilStall.Load() > 0 && slices.Contains(stillPending, to):
			return relaytest.Action{Reply: "451 4.2.0 Try later"}
		case step == relaytest.EndOfData && untilStall.Add(-1) == 0:
			close(stalled)
			return relaytest.Action{Wait: paused}
		}
		return relaytest.Action{}
	}})
	r := startRecording(t, relay, fixture)

	// The first slot through a real relay is held, and is cancelled before that relay is ever dialled.
	worker := r.worker("--smtp-url", "smtp://relay.example:25")
	r.fails(1, "real people", slotOfFixture("early", "mail")...)
	r.order(slotOfFixture("early", "slot", "cancel")...).exits(0)
	r.awaitNoWorkflow()
	worker.stop()

	worker = r.worker()
	r.order(slotOfFixture("morning", "mail")...).exits(0)
	r.makeChoices(relay)

	untilStall.Store(3)
	evening := r.order(slotOfFixture("evening", "mail")...)
	select {
	case <-stalled:
	case <-evening.done:
		t.Fatalf("the slot ended before its pause: %s", &evening.stderr)
	}
	r.order(slotOfFixture("evening", "slot", "pause")...).exits(0)
	close(paused)
	evening.exits(1)
	worker.stop()
	r.order("support", "optout", "--candidate", "left-in-pause", "--note", "電話で依頼").exits(0)
	r.start("import", "candidates", r.write("rejected.csv", "id,years\nheld,many\n")).exits(3)
	waiting := r.exportTable("deliveries").where("state", "pending")
	if waiting.where("candidate_id", "held").empty() || waiting.where("candidate_id", "left-in-pause").empty() {
		t.Fatalf("the pause came too late:\n%s", waiting.csv())
	}
	r.saveState([]string{"optouts", "suppressions", "blocks", "audit", "cohort"},
		"has-link j1", "has-link j2", "has-link j10", "has-link j11", "has-link j12", "opted-out j5", "unsubscribed j9",
		"blocks-group j4", "excluded j7", "excluded j5", "has-history j1", "employed j2", "plain-1 j3", "plain-2 j2")

	// What the release goes on to do is what the new code must do.
	r.worker()
	r.order(slotOfFixture("evening", "slot", "resume")...).exits(0)
	r.ok(slotOfFixture("evening", "mail")...)
	r.save("later-deliveries.csv", r.ok("export", "deliveries"))
	r.ok("match")
	r.save("later-matches.csv", r.ok("export", "matches"))
}

// makeChoices has the morning's recipients use their links, and saves one link unused.
func (r *recording) makeChoices(relay *relaytest.Server) {
	link := func(candidate string) string {
		messages := relay.Messages()
		i := slices.IndexFunc(messages, func(m relaytest.Message) bool { return m.To == addressOf(candidate) })
		return optOutLink(r.t, messages[i], "")
	}
	r.save("link.txt", link("has-link")+"\n")
	server, public, _ := r.serve()
	pressLink(r.t, public+link("unsubscribed"), oneClick)
	pressLink(r.t, public+link("one-a-day")+"?do=one-a-day", "")
	// This candidate is an accountant, so the morning's mail has the job of this employer.
	pressLink(r.t, public+link("blocks-on-page")+"?do=block&company=mihon-trading", "")
	server.stop()
	r.order("forget", "forgotten").exits(0)
}

func recordTrial(t *testing.T, fixture string) {
	r := startRecording(t, relaytest.Start(t, relaytest.Options{}), fixture)
	worker := r.worker()
	r.order("shadow", "start").exits(0)
	r.ok(slotOfFixture("morning", "mail")...)
	r.awaitNoWorkflow()
	worker.stop()
	r.saveState([]string{"shadow"}, "has-link j1", "has-link j2", "has-history j1")
}
