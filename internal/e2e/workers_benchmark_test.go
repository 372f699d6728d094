package e2e

import (
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"scoutmail/internal/scout"
)

// compareWorkers needs a run of the same input before it, so that every keyword set is cached.
func (s *site) compareWorkers(b *testing.B) {
	var chunks, runs [3]float64
	for i := range runs {
		oneChunks, oneRun := s.timeOnCores(1)
		twoChunks, twoRun := s.timeOnCores(2)
		chunks[i], runs[i] = oneChunks.Seconds()/twoChunks.Seconds(), oneRun.Seconds()/twoRun.Seconds()
	}
	slices.Sort(chunks[:])
	slices.Sort(runs[:])
	b.ReportMetric(chunks[1], "two-workers-chunks-x")
	b.ReportMetric(runs[1], "two-workers-run-x")
}

// timeOnCores times a match on new workers that are each pinned to a core of their own, with Linux's taskset.
// The services are not pinned.
func (s *site) timeOnCores(count int) (chunks, whole time.Duration) {
	s.settle()
	single := *s
	single.env = append(slices.Clone(s.env), "GOMAXPROCS=1")
	workers := make([]*process, count)
	for core := range workers {
		worker := single.worker()
		worker.awaitStderr(s.t, "the worker is ready", "Started Worker")
		pid := strconv.Itoa(worker.cmd.Process.Pid)
		pin := exec.Command("taskset", "--all-tasks", "--cpu-list", "--pid", strconv.Itoa(core), pid)
		if out, err := pin.CombinedOutput(); err != nil {
			s.t.Fatalf("%v: %v: %s", pin, err, out)
		}
		workers[core] = worker
	}
	began := time.Now()
	s.ok("match")
	whole = time.Since(began)
	var cpu time.Duration
	for _, worker := range workers {
		worker.signal(syscall.SIGTERM)
		state := worker.exits(0).cmd.ProcessState
		cpu += state.UserTime() + state.SystemTime()
	}

	run := s.currentRun()
	steps, err := s.store.Runs.Steps(s.t.Context(), run.ID)
	must(s.t, err)
	var times []time.Time
	for _, step := range steps {
		if step.Stage == scout.StageSearch && step.Items > 0 {
			s.t.Fatalf("chunk %d asked Solr about %d keywords", step.N, step.Items)
		}
		// A search may be done ahead, during Prepare.
		if step.Stage == scout.StageScore {
			times = append(times, step.StartedAt, step.EndedAt)
		}
	}
	chunks = slices.MaxFunc(times, time.Time.Compare).Sub(slices.MinFunc(times, time.Time.Compare))
	s.t.Logf("%d pinned workers: %.1f s, of which chunks %.1f s; %.1f s of CPU\n%s",
		count, whole.Seconds(), chunks.Seconds(), cpu.Seconds(), s.stages(run))
	return chunks, whole
}
