package starter

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"scoutmail/internal/config"
	"scoutmail/internal/testbed"
	"scoutmail/workflows"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func connected(t *testing.T) *Starter {
	address, namespace := testbed.Temporal(t)
	temporal, err := client.DialContext(t.Context(), client.Options{HostPort: address, Namespace: namespace})
	require.NoError(t, err)
	t.Cleanup(temporal.Close)
	s := &Starter{Temporal: temporal, Settings: config.New()}
	s.Settings.Services.TemporalNamespace = namespace
	return s
}

func TestTheOlderWayOfAskingCountsTheBacklog(t *testing.T) {
	s := connected(t)
	_, err := s.Temporal.ExecuteWorkflow(t.Context(), exclusive("waiting", ""), "Waiting")
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for backlog := int64(0); backlog != 1; time.Sleep(pollInterval) {
		stats, err := s.enhancedQueueStats(ctx, &workflowservice.DescribeTaskQueueRequest{
			Namespace: s.Settings.Services.TemporalNamespace, ReportStats: true,
			TaskQueue:     &taskqueue.TaskQueue{Name: workflows.ControlQueue},
			TaskQueueType: enums.TASK_QUEUE_TYPE_WORKFLOW,
		})
		require.NoError(t, err)
		backlog = stats.GetApproximateBacklogCount()
	}
}

func TestAnErasureOrADailyPullIsHousekeepingUntilItEnds(t *testing.T) {
	s := connected(t)
	underWay := func(want bool) func() bool {
		return func() bool {
			running, err := s.Housekeeping(t.Context())
			return err == nil && running == want
		}
	}
	require.True(t, underWay(false)())
	for _, kind := range []string{"Forget", "DailyMatch"} {
		_, err := s.Temporal.ExecuteWorkflow(t.Context(), exclusive(kind, ""), kind)
		require.NoError(t, err)
		require.Eventually(t, underWay(true), time.Minute, pollInterval, kind)
		require.NoError(t, s.Temporal.TerminateWorkflow(t.Context(), kind, "", ""))
		require.Eventually(t, underWay(false), time.Minute, pollInterval, kind)
	}
}
