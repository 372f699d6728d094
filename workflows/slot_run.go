package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/delivery"
	"scoutmail/internal/scout"
)

// slotRun returns the run to plan a slot from. That is one which has every import so far, unless its match fails or
// is late. It fails only if the slot's date can get no run at all.
func slotRun(ctx workflow.Context, slot activities.OpenedSlot) (scout.RunID, error) {
	need := scout.MatchNeed{Date: slot.Key.Date}
	if predatesRematch(ctx) {
		return awaitMatch(ctx, need)
	}
	var day delivery.DayRun
	step := controlStep(ctx, "Compare the day's run with the input")
	err := workflow.ExecuteActivity(step, mailing.FindDayRun, slot).Get(ctx, &day)
	if err == nil && day.Run == 0 {
		day.Run, err = awaitMatch(ctx, need)
	}
	if err != nil || day.Wait <= 0 {
		return day.Run, err
	}

	limited, stop := workflow.WithCancel(ctx)
	defer stop()
	limit := workflow.NewTimerWithOptions(limited, day.Wait, workflow.TimerOptions{Summary: "Wait for a new match"})
	workflow.Go(limited, func(ctx workflow.Context) {
		_ = limit.Get(ctx, nil) // The wait ends whether the timer fires or is cancelled.
		stop()
	})
	need.Revision = day.Input
	fresh, err := awaitMatch(limited, need)
	if err == nil || ctx.Err() != nil {
		return fresh, ctx.Err()
	}
	if limited.Err() != nil {
		err = fmt.Errorf("no match was published within %s", day.Wait)
	}
	workflow.GetLogger(ctx).Warn("the slot goes out from the day's earlier run", "run", day.Run, "error", err)
	return day.Run, nil
}
