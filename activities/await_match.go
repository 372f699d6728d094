package activities

import (
	"context"

	"scoutmail/internal/scout"
)

// Matcher starts or joins the one match that may run at a time.
type Matcher interface {
	// CompleteMatch returns once the need is met, or with scout.ErrMatchFailed.
	CompleteMatch(ctx context.Context, need scout.MatchNeed) (*scout.Run, error)
}

// Awaiting lets a workflow wait for a match that is not its child, since many may wait for the same one.
type Awaiting struct {
	Matcher Matcher
}

// AwaitMatch waits until a run that meets the need is published.
func (a *Awaiting) AwaitMatch(ctx context.Context, need scout.MatchNeed) (RunRef, error) {
	defer startHeartbeat(ctx).stop()
	run, err := a.Matcher.CompleteMatch(ctx, need)
	if err != nil {
		return RunRef{}, finalIf(err, scout.ErrMatchFailed)
	}
	return RunRef{run.ID}, nil
}
