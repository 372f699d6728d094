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

func TestTheOlderWayOfAskingCountsTheBacklog(t *testing.T) {
	address, namespace := testbed.Temporal(t)
	temporal, err := client.DialContext(t.Context(), client.Options{HostPort: address, Namespace: namespace})
	require.NoError(t, err)
	defer temporal.Close()
	s := &Starter{Temporal: temporal, Settings: config.New()}
	_, err = temporal.ExecuteWorkflow(t.Context(), exclusive("waiting", ""), "Waiting")
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for backlog := int64(0); backlog != 1; time.Sleep(pollInterval) {
		stats, err := s.enhancedQueueStats(ctx, &workflowservice.DescribeTaskQueueRequest{
			Namespace: namespace, TaskQueue: &taskqueue.TaskQueue{Name: workflows.ControlQueue},
			TaskQueueType: enums.TASK_QUEUE_TYPE_WORKFLOW, ReportStats: true,
		})
		require.NoError(t, err)
		backlog = stats.GetApproximateBacklogCount()
	}
}
