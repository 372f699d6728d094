package workflows

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Temporal runs one workflow at a time under each of these ids.
const (
	MatchID  = "match"
	ForgetID = "forget"
	IndexID  = "index"
)

// ByPriority lists the workflows that must not work at the same time, because each changes Solr or the runs.
// The first of them that is running does its work, and the others wait.
var ByPriority = []string{MatchID, ForgetID, IndexID}

// Each of these signals carries the execution that sent it, which waits for an answer.
const (
	// waitingSignal is answered when the workflow has finished its work.
	waitingSignal = "waiting"
	// giveWaySignal is answered when the workflow has interrupted its work, and its activity has stopped.
	giveWaySignal = "give-way"
)

// A workflow that is terminated answers nobody, so a signal is repeated. The interval doubles up to the longest.
const firstRepeat, longestRepeat = time.Second, time.Minute

// takeTurn returns when no other workflow of ByPriority is working. It waits for those before this one, and
// interrupts those after it. Of two that start together, each finds the other, because both exist before they look.
func takeTurn(ctx workflow.Context) error {
	if predatesTurns(ctx) {
		return nil
	}
	signal, details := waitingSignal, "Waiting for `%s` to finish"
	for _, id := range ByPriority {
		if id == ownID(ctx) {
			signal, details = giveWaySignal, "Waiting for `%s` to give way"
			continue
		}
		workflow.SetCurrentDetails(ctx, fmt.Sprintf(details, id))
		if err := ask(ctx, id, signal); err != nil {
			return err
		}
	}
	return nil
}

// ask signals a workflow, and returns when it has answered or is not running.
func ask(ctx workflow.Context, id, signal string) error {
	answers := workflow.GetSignalChannel(ctx, answerSignal(id))
	for answers.ReceiveAsync(nil) {
		// This answered an earlier question, and another execution may have the id by now.
	}
	self, summary := workflow.GetInfo(ctx).WorkflowExecution, "Wait for "+id
	for repeat := firstRepeat; ; repeat = min(2*repeat, longestRepeat) {
		err := workflow.SignalExternalWorkflow(ctx, id, "", signal, self).Get(ctx, nil)
		if _, absent := errors.AsType[*temporal.UnknownExternalWorkflowExecutionError](err); absent {
			return nil
		}
		if err != nil {
			return err
		}
		timer, stopTimer := workflow.WithCancel(ctx)
		options := workflow.AwaitOptions{Timeout: repeat, TimerOptions: workflow.TimerOptions{Summary: summary}}
		_, err = workflow.AwaitWithOptions(timer, options, func() bool { return answers.Len() > 0 })
		stopTimer()
		if err != nil || answers.ReceiveAsync(nil) {
			return err
		}
	}
}

// askers adds to known the executions that have sent a signal, each once.
func askers(ctx workflow.Context, signal string, known ...workflow.Execution) []workflow.Execution {
	var asker workflow.Execution
	for workflow.GetSignalChannel(ctx, signal).ReceiveAsync(&asker) {
		if !slices.Contains(known, asker) {
			known = append(known, asker)
		}
	}
	return known
}

// answer lets the askers go on, even if this workflow was cancelled.
func answer(ctx workflow.Context, askers []workflow.Execution) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	for _, asker := range askers {
		// This fails only if the asker has ended.
		_ = workflow.SignalExternalWorkflow(ctx, asker.ID, asker.RunID, answerSignal(ownID(ctx)), nil).Get(ctx, nil)
	}
}

func answerSignal(from string) string { return "answer-from-" + from }

func ownID(ctx workflow.Context) string { return workflow.GetInfo(ctx).WorkflowExecution.ID }
