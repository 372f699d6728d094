package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"scoutmail/activities"
	"scoutmail/internal/delivery"
	"scoutmail/internal/scout"
)

// In these cases a run's id is also its revision, and a new match gives the run of the input.
func TestASlotTakesTheFreshestRunThatItCanGet(t *testing.T) {
	const input, wait = 7, 5 * time.Minute
	for name, c := range map[string]struct {
		published, want scout.RunID
		takes           time.Duration
		fails, upgraded bool
		matches         int
	}{
		"nothing has changed":           {published: input, want: input},
		"the input has changed":         {published: 3, takes: time.Minute, want: input, matches: 1},
		"the new match fails":           {published: 3, fails: true, want: 3, matches: 1},
		"the new match is late":         {published: 3, takes: time.Hour, want: 3, matches: 1},
		"the day's first match is slow": {takes: time.Hour, want: input, matches: 1},
		"the day's first match fails":   {fails: true, matches: 1},
		"an upgrade ends the match":     {upgraded: true, want: input, matches: 2},
	} {
		t.Run(name, func(t *testing.T) {
			var suite testsuite.WorkflowTestSuite
			suite.SetLogger(silent)
			env := suite.NewTestWorkflowEnvironment()
			env.SetTestTimeout(time.Minute)
			env.SetDetachedChildWait(false)
			published, matches := c.published, 0
			env.RegisterActivityWithOptions(func(context.Context, activities.OpenedSlot) (delivery.DayRun, error) {
				return delivery.DayRun{Run: published, Input: input, Wait: wait}, nil
			}, activity.RegisterOptions{Name: "FindDayRun"})
			env.RegisterActivityWithOptions(func(_ context.Context, need scout.MatchNeed) (activities.FoundRun, error) {
				if int64(published) < need.Revision {
					return activities.FoundRun{}, nil
				}
				return activities.FoundRun{Run: published}, nil
			}, activity.RegisterOptions{Name: "FindRun"})
			env.RegisterWorkflowWithOptions(func(ctx workflow.Context, _ MatchInput) error {
				matches++
				if c.upgraded && matches == 1 {
					return temporal.NewNonRetryableApplicationError(scout.RunAnalysisChanged, "Final", nil)
				}
				if c.fails {
					return temporal.NewNonRetryableApplicationError("bad input", "Final", nil)
				}
				err := workflow.Sleep(ctx, c.takes)
				published = input
				return err
			}, workflow.RegisterOptions{Name: "Match"})
			env.OnSignalExternalWorkflow(mock.Anything, MatchID, "", waitingSignal, mock.Anything).
				Return(new(temporal.UnknownExternalWorkflowExecutionError))

			env.ExecuteWorkflow(slotRun, activities.OpenedSlot{})
			var got scout.RunID
			err := env.GetWorkflowResult(&got)
			require.Equal(t, c.want == 0, err != nil, "error: %v", err)
			require.Equal(t, c.want, got)
			require.Equal(t, c.matches, matches)
		})
	}
}
