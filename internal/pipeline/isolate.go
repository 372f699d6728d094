package pipeline

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// jobScorer does no I/O, which is why nothing that goes wrong in it can be an outage.
type jobScorer interface {
	Add(job *scout.JobVersion, idOrder uint32) (scout.Audience, error)
	Partials() [][]byte
}

// scoreJobs leaves out the jobs that fail. A panic may leave half a job in the scorer, so a pass that
// meets one goes on only to find the others, and is then done again without them.
func scoreJobs(ctx context.Context, listed []match.ChunkJob, jobs map[scout.JobNum]*scout.JobVersion,
	newScorer func() jobScorer, progress Progress,
) (store.Scored, error) {
	panics := map[scout.JobNum]string{}
	for {
		var scored store.Scored
		scorer, known := newScorer(), len(panics)
		for i, job := range listed {
			if err := ctx.Err(); err != nil {
				return store.Scored{}, err
			}
			progress(i, len(listed))
			if cause, panicked := panics[job.Num]; panicked {
				scored.Dead = append(scored.Dead, scout.DeadJob{Job: job.Num, Cause: cause})
				continue
			}
			cause := panicOf(func() {
				if audience, err := scorer.Add(jobs[job.Num], job.IDOrder); err != nil {
					scored.Dead = append(scored.Dead, scout.DeadJob{Job: job.Num, Cause: err.Error()})
				} else {
					scored.Audiences = append(scored.Audiences, audience)
				}
			})
			if cause != "" {
				panics[job.Num], scorer = cause, newScorer()
			}
		}
		if len(panics) == known {
			scored.Partials = scorer.Partials()
			return scored, nil
		}
	}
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
