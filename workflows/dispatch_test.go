package workflows

import (
	"context"
	"slices"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/delivery"
	"scoutmail/internal/reason"
)

// dispatchEnv runs a dispatch on a skipping clock, with the given survey and sender.
func dispatchEnv(
	survey func(activities.SurveySlotInput) delivery.Standing, send func() delivery.Report,
) *testsuite.TestWorkflowEnvironment {
	env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	env.SetTestTimeout(time.Minute)
	env.RegisterActivityWithOptions(func(_ context.Context, in activities.SurveySlotInput) (delivery.Standing, error) {
		return survey(in), nil
	}, activity.RegisterOptions{Name: "SurveySlot"})
	env.RegisterActivityWithOptions(func(context.Context, activities.SendMailInput) (delivery.Report, error) {
		return send(), nil
	}, activity.RegisterOptions{Name: "SendMail"})
	fold := func(context.Context) error { return nil }
	env.RegisterActivityWithOptions(fold, activity.RegisterOptions{Name: "FoldLedger"})
	return env
}

func TestDispatchBacksOffFromAThrottledRelay(t *testing.T) {
	var (
		env   *testsuite.TestWorkflowEnvironment
		tries []time.Time
		delay reason.Reason
	)
	env = dispatchEnv(func(in activities.SurveySlotInput) delivery.Standing {
		delay = in.Delay.Decode()
		return delivery.Standing{Due: true, Ended: len(tries) == 9}
	}, func() delivery.Report {
		tries = append(tries, env.Now())
		return delivery.Report{Throttled: "454"}
	})
	env.ExecuteWorkflow(Dispatch, DispatchInput{})
	var rests []int
	for i := range tries[1:] {
		rests = append(rests, int(tries[i+1].Sub(tries[i]).Seconds()))
	}
	if err := env.GetWorkflowError(); err != nil || !slices.Equal(rests, []int{2, 4, 8, 16, 32, 64, 120, 120}) {
		t.Fatalf("it rested %v seconds: %v", rests, err)
	}
	if delay != (reason.Reason{Code: reason.RelayBusy, Text: "454"}) {
		t.Errorf("the survey was told %#v", delay)
	}
}

func TestDispatchContinuesAsNewWithNoSenderRunning(t *testing.T) {
	var (
		env  *testsuite.TestWorkflowEnvironment
		last activities.SurveySlotInput
	)
	env = dispatchEnv(func(in activities.SurveySlotInput) delivery.Standing {
		last = in
		return delivery.Standing{Due: true}
	}, func() delivery.Report { return delivery.Report{} })
	env.RegisterDelayedCallback(func() { env.SetContinueAsNewSuggested(true) }, time.Second)
	env.ExecuteWorkflow(Dispatch, DispatchInput{})
	if err := env.GetWorkflowError(); !workflow.IsContinueAsNewError(err) || len(last.Live) > 0 {
		t.Fatalf("it ended with %v, and senders %v", err, last.Live)
	}
}
