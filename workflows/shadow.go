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

// shadow waits for the day's match, unless it is given a run, and plans a slot into the trial's ledger. It has no step that sends.
func shadow(ctx workflow.Context, in activities.ShadowSlotInput) (err error) {
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("Shadow mode: %s is planned, and not sent", in.Slot))
	pullSources(ctx) // Unread sources would hold a real slot, but can do no harm here.
	if in.Run == 0 {
		if in.Run, err = awaitMatch(ctx, in.Slot.Date, false); err != nil {
			return err
		}
	}
	return workflow.ExecuteActivity(mailStep(ctx, "Plan the slot into the shadow ledger"), mailing.ShadowSlot, in).Get(ctx, nil)
}
