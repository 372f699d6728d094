package e2e

import (
	"flag"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"scoutmail/internal/relay/relaytest"
)

var (
	killCount = flag.Int("mail.kills", 2, "how often TestKillingSendersDoublesNothing kills a worker")
	killMails = flag.Int("mail.kill-mails", 1200, "the size of its slot")
)

// TestKillingSendersDoublesNothing kills workers at random points of a slot, and freezes one until the slot is over.
func TestKillingSendersDoublesNothing(t *testing.T) {
	t.Parallel()
	const connections = 32
	// Mail beyond the mark is slowed, so that the slot outlasts the kills on any machine.
	var seen, mark atomic.Int64
	script := func(step relaytest.Step, _ string) relaytest.Action {
		if step == relaytest.EndOfData && seen.Add(1) > mark.Load()+connections {
			return relaytest.Action{Delay: 200 * time.Millisecond}
		}
		return relaytest.Action{}
	}
	s, server := mailSite(t, *killMails, relaytest.Options{CountOnly: true, Script: script})
	random := rand.New(rand.NewPCG(1, 2))
	mail := s.start("mail", "--slot", "morning")
	sending := func() *process {
		mark.Store(seen.Load() + 1 + random.Int64N(int64(*killMails/(*killCount+3))))
		worker := s.worker()
		eventually(t, "the worker is sending", func() bool { return seen.Load() >= mark.Load() })
		return worker
	}
	for range *killCount {
		sending().kill()
	}
	frozen := sending()
	frozen.signal(syscall.SIGSTOP)
	mark.Store(int64(2 * *killMails))
	s.worker()
	mail.exits(0)
	frozen.signal(syscall.SIGCONT)
	frozen.signal(syscall.SIGTERM)
	frozen.wait()

	counts, states := server.Counts(), map[string]string{}
	for _, row := range s.export("deliveries") {
		states[row[2]] = row[4]
	}
	arrived := map[string]bool{}
	for recipient := range counts {
		id, _, _ := strings.Cut(recipient, "@")
		arrived[id] = true
	}
	unaccounted := *killMails - len(states)
	for id, state := range states {
		// The frozen worker may wake to find that its mail had not gone out, and the slot over.
		final := state == "sent" || state == "expired"
		if state != "unknown" && (!final || (state == "sent") != arrived[id]) {
			unaccounted++
		}
	}
	duplicates, tally := server.Total()-len(counts), s.latestSlot().Tally
	t.Logf("%d kills and a freeze: %d duplicates, %d unaccounted; the relay has %d; %s",
		*killCount, duplicates, unaccounted, server.Total(), tally)
	maxUnknown := connections * (*killCount + 1)
	if duplicates != 0 || unaccounted != 0 || tally.Unknown > maxUnknown || tally.Expired > connections {
		t.Fail()
	}
}
