//go:build record

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/workflows"
)

// flights is a site whose workflows are caught while they wait.
type flights struct {
	*site
	client client.Client
	folder string
}

// stuckWorker starts a worker whose Solr collection is missing, so no match or erasure can finish.
func (s *site) stuckWorker() *process {
	return s.worker("--solr-collection", s.collection+"_absent")
}

func recordWorkflowsInFlight(t *testing.T, folder string) {
	must(t, os.MkdirAll(folder, 0o755))
	s := releasedSite(t, relaytest.Start(t, relaytest.Options{}))
	f := &flights{site: s, client: s.temporal(), folder: folder}

	worker := s.stuckWorker()
	s.ok("shadow", "start")
	mail := s.start("mail", "--slot", "morning")
	shadow := f.catch("Slot", "shadow", childStarted("Match"))
	f.catch("Match", "index", scheduled("IndexRun"))
	// The erasure is terminated before its turn comes, and that leaves it to the next prune.
	forget := s.start("forget", "forgotten")
	f.catch("Forget", "match", timerStarted)
	forget.kill()
	prune := s.start("prune")
	f.catch("Prune", "match", timerStarted)
	prune.kill()
	must(t, f.client.TerminateWorkflow(t.Context(), workflows.PruneID, "", ""))
	must(t, f.client.TerminateWorkflow(t.Context(), workflows.ForgetID, "", ""))
	worker.stop()
	worker = s.worker()
	mail.exits(0)
	f.keep(shadow, "Slot-Completed-shadow")
	s.ok("shadow", "stop")
	worker.stop()

	worker = s.stuckWorker()
	prune = s.start("prune")
	f.catch("Prune", "forget", childStarted("Forget"))
	f.catch("Forget", "erase", scheduled("Erase"))
	worker.stop()
	worker = s.worker()
	prune.exits(0)
	f.keep(workflows.PruneID, "Prune-Completed-forget")
	worker.stop()

	worker = s.stuckWorker()
	mail = s.start("mail", "--slot", "morning")
	f.catch("Slot", "match", childStarted("Match"))
	_, err := f.client.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: workflows.ControlQueue},
		"DailyMatch", workflows.DailyMatchInput{Zone: "Asia/Tokyo"})
	must(t, err)
	f.catch("DailyMatch", "match", timerStarted)
	worker.stop()

	// The first slot through a real relay is held, so this relay is never dialled.
	worker = s.worker("--smtp-url", "smtp://relay.example:25")
	mail.exits(1)
	f.catch("Slot", "dispatch", childStarted("Dispatch"))
	f.catch("Dispatch", "held", timerStarted)
	worker.stop()
	s.worker("--send-rate", "1")
	s.ok("slot", "release", "--slot", "morning")
	mail = s.start("mail", "--slot", "morning")
	eventually(t, "some mail is out", func() bool {
		return !s.exportTable("deliveries").where("state", "sent").empty()
	})
	s.ok("slot", "pause", "--slot", "morning")
	mail.exits(1)
	eventually(t, "the sender has ended", func() bool {
		described, err := f.client.DescribeWorkflow(t.Context(), f.running("Dispatch"), "")
		must(t, err)
		raw := described.RawResponse
		return len(raw.GetPendingActivities()) == 0 && raw.GetPendingWorkflowTask() == nil
	})
	f.catch("Dispatch", "paused", timerStarted)
}

func scheduled(activity string) func(*history.HistoryEvent) bool {
	return func(e *history.HistoryEvent) bool {
		return e.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName() == activity
	}
}

func timerStarted(e *history.HistoryEvent) bool { return e.GetTimerStartedEventAttributes() != nil }

func childStarted(kind string) func(*history.HistoryEvent) bool {
	return func(e *history.HistoryEvent) bool {
		return e.GetChildWorkflowExecutionStartedEventAttributes().GetWorkflowType().GetName() == kind
	}
}

// running waits for a workflow of some type to be running, and returns its id.
func (f *flights) running(kind string) (id string) {
	eventually(f.t, "a "+kind+" is running", func() bool {
		listed, err := f.client.ListWorkflow(f.t.Context(), &workflowservice.ListWorkflowExecutionsRequest{
			Query: `ExecutionStatus = "Running" AND WorkflowType = "` + kind + `"`,
		})
		must(f.t, err)
		for _, info := range listed.GetExecutions() {
			id = info.GetExecution().GetWorkflowId()
		}
		return id != ""
	})
	return id
}

// await waits until a running workflow of some type has an event, and returns its id.
func (f *flights) await(kind string, reached func(*history.HistoryEvent) bool) (id string) {
	eventually(f.t, "a "+kind+" is waiting", func() bool {
		id = f.running(kind)
		return slices.ContainsFunc(f.historyOf(f.client, id, "").GetEvents(), reached)
	})
	return id
}

// catch saves the history of a workflow once it waits at some point, and returns its id.
func (f *flights) catch(kind, point string, reached func(*history.HistoryEvent) bool) string {
	id := f.await(kind, reached)
	f.keep(id, kind+"-Running-"+point)
	return id
}

func (f *flights) keep(id, name string) {
	path := filepath.Join(f.folder, name)
	if _, err := os.Stat(path + ".json.gz"); err == nil {
		f.t.Fatalf("%s exists, and what a release wrote is never replaced", path)
	}
	f.saveHistory(f.historyOf(f.client, id, ""), path)
}

// TestANewWorkerFinishesTheReleasesSlot upgrades for real, while a slot waits for a match that is under way.
func TestANewWorkerFinishesTheReleasesSlot(t *testing.T) {
	if *released == "" {
		t.Fatal("give -released")
	}
	relay := relaytest.Start(t, relaytest.Options{})
	s := releasedSite(t, relay)
	f := &flights{site: s, client: s.temporal()}
	worker := s.stuckWorker()
	mail := s.start("mail", "--slot", "morning")
	slot := f.running("Slot")
	f.await("Match", scheduled("IndexRun"))
	mail.kill()
	worker.stop()

	s.program = ""
	s.ok("migrate")
	s.worker()
	s.awaitNoWorkflow()
	must(t, f.client.GetWorkflow(t.Context(), slot, "").Get(t.Context(), nil))
	deliveries := s.exportTable("deliveries")
	if unsent := deliveries.without("state", "sent", "suppressed"); !unsent.empty() {
		t.Fatalf("some mail is not sent:\n%s", unsent.csv())
	}
	(&upgrade{site: s, relay: relay}).wantOneMailEach(0, deliveries.where("state", "sent"))
}

// TestANewWorkerFinishesTheReleasesErasure upgrades during an erasure, for which a new index must wait.
func TestANewWorkerFinishesTheReleasesErasure(t *testing.T) {
	if *released == "" {
		t.Fatal("give -released")
	}
	s := releasedSite(t, relaytest.Start(t, relaytest.Options{}))
	f := &flights{site: s, client: s.temporal()}
	worker := s.stuckWorker()
	forget := s.start("forget", "forgotten")
	id := f.await("Forget", scheduled("Erase"))
	forget.kill()
	worker.stop()

	s.program = ""
	s.ok("migrate")
	worker = s.stuckWorker()
	index := s.start("index")
	f.await("Index", timerStarted)
	worker.stop()
	s.worker()
	must(t, f.client.GetWorkflow(t.Context(), id, "").Get(t.Context(), nil))
	index.exits(0)
}
