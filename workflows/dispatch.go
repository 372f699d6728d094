package workflows

import (
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/delivery"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// WakeSignal tells a dispatch that an operator has changed its slot in MySQL.
const WakeSignal = "wake"

const (
	// surveyInterval is how often a slot that is sending is counted, and offered to one more worker.
	surveyInterval = 4 * time.Second
	// longestSleep bounds the cost of a lost signal or a changed setting.
	longestSleep = time.Minute
	// A sender that got nothing through is followed by a rest, which doubles while the trouble lasts.
	shortestRest, firstTroubleRest, longestRest = 250 * time.Millisecond, 2 * time.Second, 2 * time.Minute
)

// DispatchID is the workflow id of a slot's dispatch, of which one runs at a time.
func DispatchID(key scout.SlotKey) string { return "dispatch/" + keyInID(key) }

// DispatchInput names a slot and the run to plan it from, which is 0 if it has its plan.
type DispatchInput struct {
	Slot scout.SlotKey
	Run  scout.RunID `json:",omitempty"`
	// Unread reports that a configured source could not be pulled.
	Unread bool `json:",omitempty"`
}

// Dispatch plans a slot and keeps senders running until no mail is pending. The ledger holds all progress.
func Dispatch(ctx workflow.Context, in DispatchInput) (scout.Tally, error) {
	d := &dispatch{slot: in.Slot, cancelled: ctx}
	// Cancelling the workflow cancels the slot, which then ends like any other.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	d.senders, d.stopSenders = workflow.WithCancel(ctx)

	if in.Run != 0 {
		workflow.SetCurrentDetails(ctx, fmt.Sprintf("Planning from run %d", in.Run))
		step := mailStep(ctx, "Choose each candidate's jobs and write the ledger")
		err := workflow.ExecuteActivity(step, mailing.PlanSlot, activities.PlanSlotInput(in)).Get(ctx, nil)
		if err != nil {
			abandonSlot(ctx, in.Slot, err)
			return scout.Tally{}, err
		}
	}
	for {
		if err := d.survey(ctx); err != nil {
			return d.standing.Tally, err
		}
		if d.standing.Ended {
			d.stopSenders()
			step := mailStep(ctx, "Add the slot to the mail history")
			return d.standing.Tally, workflow.ExecuteActivity(step, mailing.FoldLedger).Get(ctx, nil)
		}
		if workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return d.standing.Tally, d.continueAsNew(ctx)
		}
		if d.standing.Redriven {
			if err := d.admitRedrive(ctx); err != nil {
				return d.standing.Tally, err
			}
			continue
		}
		if d.standing.Due && !workflow.Now(ctx).Before(d.restUntil) {
			d.startSender(ctx)
		}
		d.wait(ctx)
	}
}

// dispatch is the state of one execution of Dispatch.
type dispatch struct {
	slot     scout.SlotKey
	standing delivery.Standing
	// cancelled is the workflow's own context. cancelRecorded reports that the ledger knows of its cancellation.
	cancelled      workflow.Context
	cancelRecorded bool

	senders     workflow.Context
	stopSenders workflow.CancelFunc
	started     int
	live        []string
	// changed reports that a sender has ended or an operator has acted since the last survey.
	changed bool

	// trouble is why no mail is getting through, and rest is how long to leave the relay alone for it.
	trouble   reason.Reason
	rest      time.Duration
	restUntil time.Time
}

func (d *dispatch) survey(ctx workflow.Context) error {
	if d.cancelled.Err() != nil && !d.cancelRecorded {
		step := controlStep(ctx, "Cancel the slot")
		if err := workflow.ExecuteActivity(step, mailing.CancelSlot, d.slot).Get(ctx, nil); err != nil {
			return err
		}
		d.cancelRecorded = true
	}
	for workflow.GetSignalChannel(ctx, WakeSignal).ReceiveAsync(nil) {
		d.rest, d.restUntil = 0, time.Time{}
	}
	d.changed = false
	var standing delivery.Standing
	in := activities.SurveySlotInput{Slot: d.slot, Live: d.live, Delay: d.trouble.Encode()}
	step := controlStep(ctx, "Count the ledger")
	if err := workflow.ExecuteActivity(step, mailing.SurveySlot, in).Get(ctx, &standing); err != nil {
		return err
	}
	if standing.Tally.Sent > d.standing.Tally.Sent {
		d.trouble, d.rest = reason.Reason{}, 0
	}
	d.standing = standing
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("**%s** %s\n\n%s", standing.Status, standing.Reason, standing.Tally))
	return nil
}

// admitRedrive pulls the sources as a new slot does, since people may have opted out there after the plan.
func (d *dispatch) admitRedrive(ctx workflow.Context) error {
	in := activities.AdmitRedriveInput{Slot: d.slot, Unread: !pullSources(ctx)}
	return workflow.ExecuteActivity(controlStep(ctx, "Admit the redriven mail"), mailing.AdmitRedrive, in).Get(ctx, nil)
}

// startSender offers the slot to one more worker. A worker that is sending it already says so at once,
// so there come to be as many senders as workers.
func (d *dispatch) startSender(ctx workflow.Context) {
	d.started++
	claim := fmt.Sprintf("%s/%d", workflow.GetInfo(ctx).WorkflowExecution.RunID, d.started)
	summary := "Claim, send and record the mail"
	if len(d.live) > 0 {
		summary = "Offer the slot to another worker"
	}
	d.live = append(d.live, claim)
	in := activities.SendMailInput{Slot: d.slot, Claim: claim}
	sender := workflow.ExecuteActivity(senderStep(d.senders, summary), mailing.SendMail, in)
	workflow.Go(ctx, func(ctx workflow.Context) {
		var report delivery.Report
		err := sender.Get(ctx, &report)
		d.live = slices.DeleteFunc(d.live, func(other string) bool { return other == claim })
		switch {
		case report.Busy:
			return
		case err != nil:
			d.trouble, d.rest = reason.Reason{Code: reason.SenderStopped, Text: Cause(err)}, 0
			d.restUntil = workflow.Now(ctx).Add(firstTroubleRest)
		case report.Throttled != "":
			d.trouble = reason.Reason{Code: reason.RelayBusy, Text: report.Throttled}
			d.rest = min(max(2*d.rest, firstTroubleRest), longestRest)
			d.restUntil = workflow.Now(ctx).Add(d.rest)
		case report.Sent == 0:
			d.restUntil = workflow.Now(ctx).Add(shortestRest)
		}
		d.changed = true
	})
}

// wait returns when there may be something to do.
func (d *dispatch) wait(ctx workflow.Context) {
	sleep := d.standing.Wait
	if d.standing.Due {
		sleep = d.restUntil.Sub(workflow.Now(ctx))
	}
	if len(d.live) > 0 {
		sleep = surveyInterval
	}
	wake := workflow.GetSignalChannel(ctx, WakeSignal)
	ctx, stopTimer := workflow.WithCancel(ctx)
	defer stopTimer()
	// ctx is disconnected, so this cannot fail.
	_, _ = workflow.AwaitWithTimeout(ctx, min(max(sleep, shortestRest), longestSleep), func() bool {
		return d.changed || wake.Len() > 0 || d.cancelled.Err() != nil && !d.cancelRecorded
	})
}

// continueAsNew lets the senders record their mail first, since the next history would take them for dead.
func (d *dispatch) continueAsNew(ctx workflow.Context) error {
	d.stopSenders()
	if err := workflow.Await(ctx, func() bool { return len(d.live) == 0 }); err != nil {
		return err
	}
	if err := d.survey(ctx); err != nil {
		return err
	}
	return workflow.NewContinueAsNewError(ctx, Dispatch, DispatchInput{Slot: d.slot})
}
