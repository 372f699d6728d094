package starter

import (
	"context"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"

	"scoutmail/internal/telemetry"
	"scoutmail/workflows"
)

// pollerPatience is how recently a worker must have polled. A poll lasts up to a minute.
const pollerPatience = 75 * time.Second

// Queues returns Temporal's estimate of each backlog.
func (s *Starter) Queues(ctx context.Context) ([]telemetry.Queue, error) {
	var queues []telemetry.Queue
	for _, q := range []struct {
		name string
		kind enums.TaskQueueType
	}{
		{workflows.ControlQueue, enums.TASK_QUEUE_TYPE_WORKFLOW},
		{workflows.ControlQueue, enums.TASK_QUEUE_TYPE_ACTIVITY},
		{workflows.MatchQueue, enums.TASK_QUEUE_TYPE_ACTIVITY},
		{workflows.MailQueue, enums.TASK_QUEUE_TYPE_ACTIVITY},
		{workflows.HousekeepingQueue, enums.TASK_QUEUE_TYPE_ACTIVITY},
	} {
		described, err := s.Temporal.WorkflowService().DescribeTaskQueue(ctx, &workflowservice.DescribeTaskQueueRequest{
			Namespace: s.Settings.Services.TemporalNamespace, TaskQueueType: q.kind, ReportStats: true,
			TaskQueue: &taskqueue.TaskQueue{Name: q.name, Kind: enums.TASK_QUEUE_KIND_NORMAL},
		})
		if err != nil {
			return nil, err
		}
		stats := described.GetStats()
		queues = append(queues, telemetry.Queue{
			Name: q.name, Type: strings.ToLower(q.kind.String()),
			Depth: stats.GetApproximateBacklogCount(), Oldest: stats.GetApproximateBacklogAge().AsDuration(),
		})
	}
	return queues, nil
}

// Workers counts the workers that have polled lately.
func (s *Starter) Workers(ctx context.Context) (int, error) {
	queue, err := s.Temporal.DescribeTaskQueue(ctx, workflows.ControlQueue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	workers := 0
	for _, poller := range queue.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) < pollerPatience {
			workers++
		}
	}
	return workers, err
}
