package workflows

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

// joinInterval is how often a slot's second trigger looks whether the first has ended.
const joinInterval = time.Minute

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
	if in.Trial != 0 {
		if in.Date == nil {
			return errors.New("a slot of a named trial needs a date")
		}
		return shadow(ctx, activities.ShadowSlotInput{Trial: in.Trial, Slot: scout.SlotKey{Date: *in.Date, Name: in.Name}, Run: in.Run})
	}
	var slot activities.OpenedSlot
	if err := workflow.ExecuteActivity(controlStep(ctx, "Open the "+in.Name+" slot"), mailing.OpenSlot,
		activities.OpenSlotInput{Name: in.Name, Date: in.Date, Start: dueAt(ctx), Confirmed: in.Confirmed}).Get(ctx, &slot); err != nil {
		return err
	}
	if slot.Trial != 0 {
		return shadow(ctx, activities.ShadowSlotInput{Trial: slot.Trial, Slot: slot.Key, Run: in.Run})
	}
	if slot.Ended {
		workflow.SetCurrentDetails(ctx, fmt.Sprintf("Nothing to send: slot %s is %s. %s", slot.Key, slot.Status, slot.Reason))
		return nil
	}
	order := DispatchInput{Slot: slot.Key, Run: in.Run}
	if !slot.Planned {
		order.Unread = !pullSources(ctx)
	}
	if !slot.Planned && in.Run == 0 {
		pulled := workflow.Now(ctx)
		workflow.SetCurrentDetails(ctx, "Waiting for the match of "+slot.Key.Date.String())
		var err error
		if order.Run, err = awaitMatch(ctx, slot.Key.Date, false); err != nil {
			abandonSlot(ctx, slot.Key, err)
			return err
		}
		if workflow.Now(ctx).Sub(pulled) > pullLife {
			order.Unread = !pullSources(ctx)
		}
	}
	workflow.SetCurrentDetails(ctx, "Sending; see `"+DispatchID(slot.Key)+"` for progress")
	return startOrJoinDispatch(ctx, order)
}

// startOrJoinDispatch outwaits a dispatch that another trigger started. Its own then finds nothing left to do.
func startOrJoinDispatch(ctx workflow.Context, in DispatchInput) error {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            DispatchID(in.Slot),
		StaticSummary:         "Plan and send " + in.Slot.String(),
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		WaitForCancellation:   true,
	})
	for wait := time.Second; ; wait = min(2*wait, joinInterval) {
		if err := workflow.ExecuteChildWorkflow(ctx, Dispatch, in).Get(ctx, nil); !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			return err
		}
		if err := workflow.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func abandonSlot(ctx workflow.Context, key scout.SlotKey, cause error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	if err := workflow.ExecuteActivity(controlStep(ctx, "Record the slot as abandoned"), mailing.AbandonSlot,
		activities.AbandonSlotInput{Slot: key, Reason: Cause(cause)}).Get(ctx, nil); err != nil {
		workflow.GetLogger(ctx).Error("could not record the end of the slot", "error", err)
	}
}
