package workflows

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

// pullLife is how long a slot may wait for its match before it pulls the sources again.
const pullLife = 10 * time.Minute

// mailing only names activities.
var mailing *activities.Mailing

// SlotID is the workflow id of a slot that is started by hand.
func SlotID(key scout.SlotKey) string { return "slot/" + keyInID(key) }

// keyInID escapes the name, because Temporal's client puts ids in a header that takes only ASCII.
func keyInID(key scout.SlotKey) string { return key.Date.String() + "/" + url.PathEscape(key.Name) }

// SlotInput asks for a slot to be sent. A schedule gives only the name.
type SlotInput struct {
	Name string
	// Date is missing for the day on which the workflow was due to start.
	Date *scout.Date `json:",omitempty"`
	// Confirmed lets this be the first slot ever to reach real people.
	Confirmed bool `json:",omitempty"`
	// Run is set only by an operator, to plan from it and wait for no match.
	Run scout.RunID `json:",omitempty"`
	// Trial, which needs Date, ties the workflow to a shadow trial: it sends nothing even if the trial is stopped.
	Trial int64 `json:",omitempty"`
}

// Slot waits for the day's match and then has the slot's mail sent. Any number may run for one slot.
func Slot(ctx workflow.Context, in SlotInput) error {
	slot, err := openSlot(ctx, in)
	switch {
	case err != nil:
		return err
	case slot.Trial != 0:
		return trialSlot(ctx, slot, in.Run)
	default:
		return realSlot(ctx, slot, in.Run)
	}
}

// openSlot settles the slot's date, and whether it is real or belongs to a trial.
func openSlot(ctx workflow.Context, in SlotInput) (slot activities.OpenedSlot, err error) {
	if in.Trial != 0 {
		if in.Date == nil {
			return slot, errors.New("a slot of a named trial needs a date")
		}
		return activities.OpenedSlot{Key: scout.SlotKey{Date: *in.Date, Name: in.Name}, Trial: in.Trial}, nil
	}
	request := activities.OpenSlotInput{Name: in.Name, Date: in.Date, Start: dueAt(ctx), Confirmed: in.Confirmed}
	step := controlStep(ctx, "Open the "+in.Name+" slot")
	err = workflow.ExecuteActivity(step, mailing.OpenSlot, request).Get(ctx, &slot)
	return slot, err
}

// realSlot has a slot planned, from the given run or else the day's, and sent.
func realSlot(ctx workflow.Context, slot activities.OpenedSlot, run scout.RunID) (err error) {
	if slot.Ended {
		details := fmt.Sprintf("Nothing to send: slot %s is %s. %s", slot.Key, slot.Status, slot.Reason)
		workflow.SetCurrentDetails(ctx, details)
		return nil
	}
	order := DispatchInput{Slot: slot.Key, Run: run}
	if !slot.Planned {
		order.Unread = !pullSources(ctx)
	}
	if !slot.Planned && run == 0 {
		pulled := workflow.Now(ctx)
		if order.Run, err = slotRun(ctx, slot); err != nil {
			abandonSlot(ctx, slot.Key, err)
			return err
		}
		if workflow.Now(ctx).Sub(pulled) > pullLife {
			order.Unread = !pullSources(ctx)
		}
	}
	workflow.SetCurrentDetails(ctx, "Sending; see `"+DispatchID(slot.Key)+"` for progress")
	return runDispatch(ctx, order)
}

// runDispatch first waits for any dispatch that another trigger started. Its own then finds nothing left to do.
func runDispatch(ctx workflow.Context, in DispatchInput) error {
	options := childOptions(DispatchID(in.Slot), "Plan and send "+in.Slot.String())
	options.WaitForCancellation = true
	ctx = workflow.WithChildOptions(ctx, options)
	for wait := firstRepeat; ; wait = min(2*wait, longestRepeat) {
		err := workflow.ExecuteChildWorkflow(ctx, Dispatch, in).Get(ctx, nil)
		if !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			return err
		}
		if err := workflow.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func abandonSlot(ctx workflow.Context, key scout.SlotKey, cause error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	in := activities.AbandonSlotInput{Slot: key, Reason: Cause(cause)}
	step := controlStep(ctx, "Record the slot as abandoned")
	if err := workflow.ExecuteActivity(step, mailing.AbandonSlot, in).Get(ctx, nil); err != nil {
		workflow.GetLogger(ctx).Error("could not record the end of the slot", "error", err)
	}
}
