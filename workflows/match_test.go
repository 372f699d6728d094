package workflows

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

// fakeMatch plays Match with stand-ins for its steps, to see their order. Package e2e runs the real ones.
type fakeMatch struct {
	listing       activities.Listing
	failingChunk  int
	chunks        []int
	running, most int
	ranked        int
	published     bool
	abandoned     activities.AbandonInput
	histories     int
	// answers says, for each answer to a waiting slot, whether the run was published by then.
	answers []bool
}

func (r *fakeMatch) chunk(ctx workflow.Context, in activities.StepRef) (activities.StepResult, error) {
	r.running++
	r.most = max(r.most, r.running)
	// Uneven times make chunks end out of order.
	if err := workflow.Sleep(ctx, time.Duration(1+in.N*7%5)*time.Second); err != nil {
		return activities.StepResult{}, err
	}
	r.running--
	if in.N+1 == r.failingChunk {
		return activities.StepResult{}, temporal.NewNonRetryableApplicationError("bad input", "Final", nil)
	}
	r.chunks = append(r.chunks, in.N)
	return activities.StepResult{Items: 10}, nil
}

func (r *fakeMatch) play(t *testing.T, in MatchInput) (MatchProgress, error) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(silent)
	env := suite.NewTestWorkflowEnvironment()
	env.SetTestTimeout(time.Minute)
	env.RegisterWorkflowWithOptions(r.chunk, workflow.RegisterOptions{Name: "MatchChunk"})
	env.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: MatchID})
	env.OnSignalExternalWorkflow(mock.Anything, mock.Anything, "", giveWaySignal, mock.Anything).
		Return(new(temporal.UnknownExternalWorkflowExecutionError))
	env.OnSignalExternalWorkflow(mock.Anything, "slot", "its run", answerSignal(MatchID), mock.Anything).
		Return(func(_, _, _, _ string, _ any) error {
			r.answers = append(r.answers, r.published)
			return nil
		})
	if r.histories == 0 {
		ask := func() { env.SignalWorkflow(waitingSignal, workflow.Execution{ID: "slot", RunID: "its run"}) }
		env.RegisterDelayedCallback(ask, 0)
		env.RegisterDelayedCallback(ask, time.Millisecond)
	}
	env.OnActivity(matching.Freeze, mock.Anything, mock.Anything).Return(activities.RunRef{Run: 7}, nil)
	env.OnActivity(matching.IndexRun, mock.Anything, mock.Anything).Return(activities.StepResult{}, nil)
	env.OnActivity(matching.Compile, mock.Anything, mock.Anything).Return(activities.StepResult{}, nil)
	env.OnActivity(matching.Prepare, mock.Anything, mock.Anything).Return(r.listing, nil)
	env.OnActivity(matching.Rank, mock.Anything, mock.Anything).
		Return(func(context.Context, activities.StepRef) (activities.StepResult, error) {
			if r.ranked++; len(r.chunks) < r.listing.Chunks {
				t.Error("ranking began before every chunk was done")
			}
			return activities.StepResult{}, nil
		})
	env.OnActivity(matching.Publish, mock.Anything, activities.RunRef{Run: 7}).
		Return(func(context.Context, activities.RunRef) error {
			r.published = r.ranked == r.listing.Ranges
			return nil
		})
	env.OnActivity(matching.Abandon, mock.Anything, mock.Anything).
		Return(func(_ context.Context, in activities.AbandonInput) error {
			r.abandoned = in
			return nil
		})
	r.histories++
	env.ExecuteWorkflow(Match, in)
	if next, ok := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError()); ok {
		if err := converter.GetDefaultDataConverter().FromPayloads(next.Input, &in); err != nil || r.running > 0 {
			t.Fatalf("continuing as new with %d chunks running: %v", r.running, err)
		}
		return r.play(t, in)
	}
	var progress MatchProgress
	answer, err := env.QueryWorkflow(ProgressQuery)
	if err != nil || answer.Get(&progress) != nil {
		t.Fatalf("asking for progress: %v", err)
	}
	return progress, env.GetWorkflowError()
}

func TestMatchRunsEachChunkOnceInAWindowAcrossHistories(t *testing.T) {
	const chunks = 2*stepsPerHistory + 30
	r := &fakeMatch{listing: activities.Listing{Chunks: chunks, Ranges: 1}}
	progress, err := r.play(t, MatchInput{Window: 5})
	slices.Sort(r.chunks)
	if err != nil || !r.published || r.most != 5 || r.histories != 3 || progress.Pairs != 10*chunks ||
		len(r.chunks) != chunks || len(slices.Compact(r.chunks)) != chunks {
		t.Errorf("%v after %d histories: %d chunks, at most %d at once, %+v",
			err, r.histories, len(r.chunks), r.most, progress)
	}
	if !slices.Equal(r.answers, []bool{true}) {
		t.Errorf("the waiting slot got the answers %v", r.answers)
	}
}

func TestAChunksBadInputFailsTheRunWithItsCause(t *testing.T) {
	r := &fakeMatch{listing: activities.Listing{Chunks: 50, Ranges: 1}, failingChunk: 4}
	_, err := r.play(t, MatchInput{Window: 3})
	if err == nil || r.published || r.ranked > 0 || len(r.chunks) > 10 || len(r.answers) != 1 ||
		r.abandoned.State != scout.RunFailed || r.abandoned.Failure != "bad input" {
		t.Errorf("%v: %+v", err, r)
	}
}
