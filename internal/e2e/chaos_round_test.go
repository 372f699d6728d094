package e2e

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
)

// chaosWorkers is how many unharmed workers a round keeps running, as a supervisor would.
const chaosWorkers = 2

// round is one `run --slot`, with everything between it and the services in the test's hands.
type round struct {
	*site
	*wiring
	lab     *lab
	relay   *relaytest.Server
	command *process

	// While faults are still to come in a phase, it is slowed so as to outlast them on any machine.
	slowMail atomic.Bool
	// relayStops counts the faults that have stopped the relay, and relayDrops the times that it has hung up.
	relayStops, relayDrops atomic.Int64
	// healing counts the faults that have landed and not yet passed.
	healing sync.WaitGroup
	// restarting and deadlocking each let one such fault happen at a time.
	restarting, deadlocking sync.Mutex
	// outages goes up as a service is killed and as it is back, so it is odd in between.
	outages atomic.Int64

	mu      sync.Mutex
	total   *record
	workers []*member
	hiredAt time.Time
	// finished holds each step as it was first seen, and scoredAt when that was for a chunk.
	finished []scout.Step
	scoredAt map[int]time.Time
	orphans  map[int]orphan
	// scorings counts the attempts to store a chunk, and harmed the workers that were killed, frozen or stopped.
	scorings, harmed int
}

// member is one of a round's workers.
type member struct {
	*process
	hiredAt time.Time
	harmed  bool
}

// orphan is a chunk whose worker was killed.
type orphan struct {
	since   time.Time
	outages int64
}

func (l *lab) newRound(t *testing.T, total *record) *round {
	r := &round{lab: l, total: total, scoredAt: map[int]time.Time{}, orphans: map[int]orphan{}}
	script := func(step relaytest.Step, _ string) relaytest.Action {
		if step <= relaytest.Mail && r.relayStops.Load() > 0 {
			r.relayDrops.Add(1)
			return relaytest.Action{Drop: true}
		}
		if step == relaytest.EndOfData && r.slowMail.Load() {
			return relaytest.Action{Delay: 500 * time.Millisecond}
		}
		return relaytest.Action{}
	}
	r.relay = relaytest.Start(t, relaytest.Options{CountOnly: true, Script: script})
	r.site = l.site(t, senderEnv(r.relay.URL())...)
	r.refuseWritesOnDemand()
	r.wiring = newWiring(r.site)
	return r
}

// polling reports whether the worker has got through its start.
func (m *member) polling() bool { return strings.Count(m.stderr.String(), "Started Worker") >= 3 }

// tend replaces harmed workers and notes finished steps. Only the test's own goroutine may call it.
func (r *round) tend() {
	ctx, cancel := context.WithTimeout(r.t.Context(), 5*time.Second)
	defer cancel()
	steps, _ := r.store.Runs.Steps(ctx, 1) // MySQL may be down
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, step := range steps {
		same := func(seen scout.Step) bool { return seen.Stage == step.Stage && seen.N == step.N }
		if !slices.ContainsFunc(r.finished, same) {
			if r.finished = append(r.finished, step); step.Stage == scout.StageScore {
				r.scoredAt[step.N] = time.Now()
			}
		}
	}
	fit := 0
	r.workers = slices.DeleteFunc(r.workers, func(m *member) bool {
		ended := m.ended()
		if ended && !m.harmed && m.polling() {
			r.t.Errorf("a worker died by itself:\n%s", &m.stderr)
		}
		if !ended && !m.harmed {
			fit++
		}
		return ended
	})
	// A worker that starts in an outage would only wait, and starts are spaced out to spare the processors.
	if fit < chaosWorkers && r.outages.Load()%2 == 0 && time.Since(r.hiredAt) > 500*time.Millisecond {
		m := &member{hiredAt: time.Now()}
		m.process = r.worker(r.flags(func(statement string) (pass, cut bool) { return r.see(m, statement) })...)
		r.workers, r.hiredAt = append(r.workers, m), m.hiredAt
	}
}

// until tends the round until something holds, or the command has ended.
func (r *round) until(what string, holds func() bool) {
	r.t.Helper()
	for since := time.Now(); ; time.Sleep(150 * time.Millisecond) {
		switch r.tend(); {
		case r.command.ended() || holds():
			return
		case r.outages.Load()%2 == 1:
			since = time.Now() // a restart has a limit of its own
		case time.Since(since) > patience:
			r.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// progress counts what is done in a phase.
func (r *round) progress(in phase) int {
	if in == sending {
		return r.relay.Total()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.finished)
}

func (r *round) isOver(p phase) bool {
	if p != matching {
		return p == closing && r.relay.Total() > 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.finished, func(step scout.Step) bool { return step.Stage == scout.StageRank })
}

// play runs the day under the groups, checks it, and returns the faults that did not land while it was unfinished.
func (r *round) play(groups []faultGroup) (missed []faultGroup) {
	r.slowChunks.Store(true)
	r.slowMail.Store(true)
	run := []string{"run", "--slot", "morning", "--chunk-jobs", "1", "--chunk-window", "12"}
	r.command = r.start(append(r.flags(loseEachReplyOnce()), run...)...)
	r.until("the run has begun", func() bool { _, err := r.store.Runs.Run(r.t.Context(), 1); return err == nil })

	slices.SortStableFunc(groups, func(a, b faultGroup) int { return int(a.phase - b.phase) })
	landings := make([][]time.Time, len(groups))
	for i, g := range groups {
		r.slowChunks.Store(g.phase == matching)
		if g.phase == sending {
			r.until("mail goes out", func() bool { return r.relay.Total() > 0 })
		}
		landings[i] = r.injectGroup(g)
		if g.phase != closing {
			before := r.progress(g.phase)
			r.until("the work goes on", func() bool { return r.isOver(g.phase) || r.progress(g.phase) > before })
		}
	}
	r.slowChunks.Store(false)
	r.slowMail.Store(false)
	r.until("the command ends", func() bool { return false })
	r.command.exits(0)
	r.healing.Wait()
	r.tend()
	r.awaitNoWorkflow()
	// A worker that was frozen may still have something to say.
	for _, m := range r.workers {
		m.signal(syscall.SIGTERM)
	}
	for _, m := range r.workers {
		m.wait()
	}

	began, ended := r.check()
	for i, g := range groups {
		again := faultGroup{phase: g.phase, pick: g.pick}
		for n, at := range landings[i] {
			if at.After(began) && at.Before(ended) {
				r.total.landed[g.faults[n].name]++
			} else {
				again.faults = append(again.faults, g.faults[n])
			}
		}
		if len(again.faults) > 0 {
			r.t.Logf("missed: %v", again)
			missed = append(missed, again)
		}
	}
	return missed
}

// injectGroup injects a group's faults at once, and returns when each landed, or zero if it did not.
func (r *round) injectGroup(g faultGroup) []time.Time {
	landings := make([]time.Time, len(g.faults))
	if r.command.ended() || r.isOver(g.phase) {
		return landings
	}
	r.t.Logf("%s %v", time.Now().Format(time.TimeOnly), g)
	ctx, giveUp := context.WithCancel(r.t.Context())
	var (
		injecting sync.WaitGroup
		back      atomic.Int64
	)
	defer injecting.Wait()
	defer giveUp()
	for i, f := range g.faults {
		injecting.Go(func() {
			defer back.Add(1)
			landings[i] = f.inject(ctx, r, g.moment())
		})
	}
	r.until("the faults have landed", func() bool { return int(back.Load()) == len(g.faults) || r.isOver(g.phase) })
	return landings
}

// check holds the round against the reference, and returns when its run began and its slot ended.
func (r *round) check() (began, ended time.Time) {
	ctx := r.t.Context()
	r.lab.wantSameResults(r.site)
	lost := r.lab.wantSameMail(r.site, r.relay)
	r.mu.Lock()
	defer r.mu.Unlock()
	// An outage may cost every worker its turn as a sender, and with it the mail in flight.
	if most := chaosConnections * (r.harmed + len(r.workers)*int(r.outages.Load())); lost > most {
		r.t.Errorf("%d mails are unknown or expired, where the faults explain %d", lost, most)
	}
	r.total.mails, r.total.lost = r.total.mails+r.relay.Total(), r.total.lost+lost

	if settings, err := r.store.Installation.Settings(ctx); err != nil || settings.Version != 1 {
		r.t.Errorf("the installation's settings are at version %d: %v", settings.Version, err)
	}

	runs, err := r.store.Runs.RecentRuns(ctx, 2)
	must(r.t, err)
	if len(runs) != 1 || r.scorings < runs[0].Chunks {
		r.t.Fatalf("%d runs stored chunks %d times", len(runs), r.scorings)
	}
	steps, err := r.store.Runs.Steps(ctx, 1)
	must(r.t, err)
	for _, step := range r.finished {
		if !slices.Contains(steps, step) {
			r.t.Errorf("a finished step was done again: %+v", step)
		}
	}
	slot, err := r.store.Ledger.Slot(ctx, scout.SlotKey{Date: runs[0].Date, Name: "morning"})
	must(r.t, err)
	return runs[0].FrozenAt, slot.EndedAt
}

// awaitNoWorkflow waits for the workflows, which outlast the command by a little.
func (s *site) awaitNoWorkflow() {
	s.t.Helper()
	temporal := s.temporal()
	eventually(s.t, "every workflow has ended", func() bool {
		time.Sleep(200 * time.Millisecond)
		running := &workflowservice.CountWorkflowExecutionsRequest{Query: `ExecutionStatus = "Running"`}
		open, err := temporal.CountWorkflow(s.t.Context(), running)
		return err == nil && open.GetCount() == 0
	})
}
