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
		stats, err := s.queueStats(ctx, q.name, q.kind)
		if err != nil {
			return nil, err
		}
		if stats == nil {
			continue
		}
		queues = append(queues, telemetry.Queue{
			Name: q.name, Type: strings.ToLower(q.kind.String()),
			Depth: stats.GetApproximateBacklogCount(), Oldest: stats.GetApproximateBacklogAge().AsDuration(),
		})
	}
	return queues, nil
}

// Housekeeping reports whether a daily pull, an erasure, a prune or an index is under way.
func (s *Starter) Housekeeping(ctx context.Context) (bool, error) {
	running, err := s.Temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{
		Query: `WorkflowType IN ("DailyMatch", "Forget", "Prune", "Index") AND ExecutionStatus = "Running"`,
	})
	return running.GetCount() > 0, err
}

// queueStats returns nil from a server before 1.25, which keeps no statistics.
func (s *Starter) queueStats(
	ctx context.Context, name string, kind enums.TaskQueueType,
) (*taskqueue.TaskQueueStats, error) {
	request := &workflowservice.DescribeTaskQueueRequest{
		Namespace: s.Settings.Services.TemporalNamespace, TaskQueueType: kind, ReportStats: true,
		TaskQueue: &taskqueue.TaskQueue{Name: name, Kind: enums.TASK_QUEUE_KIND_NORMAL},
	}
	described, err := s.Temporal.WorkflowService().DescribeTaskQueue(ctx, request)
	if err != nil || described.GetStats() != nil {
		return described.GetStats(), err
	}
	return s.enhancedQueueStats(ctx, request)
}

// enhancedQueueStats asks in the only way in which servers before 1.28 answer.
//
//nolint:staticcheck // Later servers have deprecated it.
func (s *Starter) enhancedQueueStats(
	ctx context.Context, request *workflowservice.DescribeTaskQueueRequest,
) (*taskqueue.TaskQueueStats, error) {
	request.ApiMode = enums.DESCRIBE_TASK_QUEUE_MODE_ENHANCED
	request.TaskQueueTypes = []enums.TaskQueueType{request.TaskQueueType}
	request.Versions = &taskqueue.TaskQueueVersionSelection{Unversioned: true}
	described, err := s.Temporal.WorkflowService().DescribeTaskQueue(ctx, request)
	return described.GetVersionsInfo()[""].GetTypesInfo()[int32(request.TaskQueueType)].GetStats(), err
}

// Probe asks Temporal a trivial question about the namespace. An API key of Temporal Cloud may not make the health
// call, which names no namespace.
func (s *Starter) Probe(ctx context.Context) error {
	_, err := s.Workers(ctx)
	return err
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
