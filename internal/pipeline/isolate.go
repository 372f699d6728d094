package pipeline

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// jobScorer does no I/O, which is why nothing that goes wrong in it can be an outage.
type jobScorer interface {
	Add(job *match.CompiledJob, idOrder uint32) error
	Finish() (audiences []scout.Audience, partials [][]byte)
}

// scoreJobs leaves out the jobs that fail. A panic spoils the scorer. So after a panic, the chunk is gone through
// with a new scorer for each culprit to find them all, and then once more without them.
func scoreJobs(ctx context.Context, listed []match.ChunkJob, jobs map[scout.JobNum]*match.CompiledJob,
	newScorer func() jobScorer, progress Progress,
) (scored runs.Scored, err error) {
	panics := map[scout.JobNum]string{}
	together := func() {
		scorer := newScorer()
		scored = runs.Scored{}
		for i, job := range listed {
			if err = ctx.Err(); err != nil {
				return
			}
			progress(i, len(listed))
			if cause, panicked := panics[job.Num]; panicked {
				scored.Dead = append(scored.Dead, scout.DeadJob{Job: job.Num, Cause: cause})
			} else if fault := scorer.Add(jobs[job.Num], job.IDOrder); fault != nil {
				scored.Dead = append(scored.Dead, scout.DeadJob{Job: job.Num, Cause: fault.Error()})
			}
		}
		scored.Audiences, scored.Partials = scorer.Finish()
	}
	if panicOf(together) == "" {
		return scored, err
	}
	scorer := newScorer()
	for _, job := range listed {
		if err := ctx.Err(); err != nil {
			return runs.Scored{}, err
		}
		// A fault is recorded when the jobs are scored together.
		alone := func() { _ = scorer.Add(jobs[job.Num], job.IDOrder) }
		if cause := panicOf(alone); cause != "" {
			panics[job.Num], scorer = cause, newScorer()
		}
	}
	together()
	return scored, err
}

// panicOf runs work, and says how and where it panicked, if it did.
func panicOf(work func()) (cause string) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		callers := make([]uintptr, 16)
		frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
		frame, more := frames.Next()
		for more && strings.HasPrefix(frame.Function, "runtime.") {
			frame, more = frames.Next()
		}
		cause = fmt.Sprintf("scoring panicked in %s, line %d: %.500v", frame.Function, frame.Line, value)
	}()
	work()
	return ""
}
