package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/workflows"
)

// stallingSolr stands before Solr. While stalled is set, it answers no update but those of a match.
type stallingSolr struct {
	stalled atomic.Bool
	// held counts the updates whose senders are still waiting.
	held atomic.Int32
}

// workerOnStallingSolr starts a worker with a single match slot. The test fails if an update that is not
// the match's is under way during a match.
func (s *site) workerOnStallingSolr() *stallingSolr {
	target, err := url.Parse(s.solrURL)
	must(s.t, err)
	solr := new(stallingSolr)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		runs, _ := s.store.Runs.RecentRuns(s.t.Context(), 1)
		matching := len(runs) > 0 && runs[0].State == scout.RunRunning
		if matching && solr.held.Load() > 0 {
			s.t.Error("housekeeping is still at work during a match")
		}
		if matching || !solr.stalled.Load() || !strings.Contains(r.URL.Path, "/update") {
			proxy.ServeHTTP(w, r)
			return
		}
		// The server notices that a client has left only after the body is read.
		_, _ = io.Copy(io.Discard, r.Body)
		solr.held.Add(1)
		defer solr.held.Add(-1)
		for solr.stalled.Load() && r.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		http.Error(w, "try again", http.StatusServiceUnavailable)
	}))
	s.t.Cleanup(server.Close)
	s.worker("--solr-urls", server.URL+target.Path, "--match-slots", "1")
	return solr
}

// stall starts a command, and returns once it is stuck on Solr.
func (solr *stallingSolr) stall(s *site, args ...string) *process {
	solr.stalled.Store(true)
	command := s.start(args...)
	solr.awaitHeld(s)
	return command
}

func (solr *stallingSolr) awaitHeld(s *site) {
	eventually(s.t, "housekeeping is stuck", func() bool { return solr.held.Load() > 0 })
}

func TestMailDoesNotWaitForHousekeeping(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name      string
		command   []string
		published bool
	}{
		{"forget, run published", []string{"forget", "extra"}, true},
		{"forget, match needed", []string{"forget", "extra"}, false},
		{"index, run published", []string{"index"}, true},
		{"index, match needed", []string{"index"}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			// Otherwise the extra candidate would make every case match.
			s, relay := mailSite(t, 5, relaytest.Options{}, "SCOUTMAIL_REMATCH_WAIT=0")
			solr := s.workerOnStallingSolr()
			if c.published {
				s.ok("match")
			}
			// This candidate gives both commands something to do, and has not consented to mail.
			s.put(nil, []scout.Candidate{{ID: "extra", Email: "extra@mail.example", Title: "Engineer"}})
			housekeeping := solr.stall(s, c.command...)

			s.ok("mail", "--slot", "morning")
			if run := s.currentRun().ID; relay.Total() != 5 || run != 1 {
				t.Errorf("%d mails went out, from run %d", relay.Total(), run)
			}
			// A match that went first has left the index nothing to do.
			if c.published || c.command[0] == "forget" {
				solr.awaitHeld(s)
			}
			solr.stalled.Store(false)
			housekeeping.exits(0)
		})
	}
}

func TestAnErasureGivesWayToOnlyOneMatchCommand(t *testing.T) {
	t.Parallel()
	s, _ := mailSite(t, 5, relaytest.Options{})
	solr := s.workerOnStallingSolr()
	forget := solr.stall(s, "forget", "c0")
	s.ok("match")
	solr.awaitHeld(s)
	match, index := s.start("match"), s.start("index")
	for _, command := range []*process{match, index} {
		eventually(t, "the command waits", func() bool { return strings.Contains(command.stderr.String(), "erasing") })
	}
	solr.stalled.Store(false)
	for _, command := range []*process{forget, match, index} {
		command.exits(0)
	}
}

func TestATerminatedWorkflowHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s, relay := mailSite(t, 5, relaytest.Options{})
	temporal := s.temporal()
	// With no such collection, the match cannot get past indexing.
	worker := s.worker("--solr-collection", s.collection+"_absent")
	match := s.start("match")
	eventually(t, "the match has begun", func() bool { _, err := s.store.Runs.Run(t.Context(), 1); return err == nil })
	forget := s.start("forget", "c0")
	mail := s.start("mail", "--slot", "morning")
	eventually(t, "both wait for the match", func() bool {
		// Every signal of theirs is in the match's history.
		history := historyText(t, temporal, workflows.MatchID)
		return strings.Contains(history, `"ID":"forget"`) && strings.Contains(history, `"ID":"slot/`)
	})
	must(t, temporal.TerminateWorkflow(t.Context(), workflows.MatchID, "", ""))
	match.exits(1)
	worker.kill()
	s.worker()
	forget.exits(0)
	mail.exits(0)
	if relay.Total() != 4 {
		t.Errorf("%d mails went out", relay.Total())
	}
}
