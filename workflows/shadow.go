package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/scout"
)

// ShadowID is the workflow id of a shadow slot that is started by hand. No real slot can join it.
func ShadowID(trial int64, key scout.SlotKey) string {
	return fmt.Sprintf("shadow/%d/%s", trial, keyInID(key))
}

// trialSlot plans a slot into a trial's ledger, from the given run or else the day's. It has no step that sends.
func trialSlot(ctx workflow.Context, slot activities.OpenedSlot, run scout.RunID) (err error) {
	pullSources(ctx) // Unread sources would hold a real slot, but can do no harm here.
	if run == 0 {
		if run, err = slotRun(ctx, slot); err != nil {
			return err
		}
	}
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("Shadow mode: %s is planned, and not sent", slot.Key))
	in := activities.ShadowSlotInput{Trial: slot.Trial, Slot: slot.Key, Run: run}
	step := mailStep(ctx, "Plan the slot into the shadow ledger")
	return workflow.ExecuteActivity(step, mailing.ShadowSlot, in).Get(ctx, nil)
}
