//go:build record

package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"scoutmail/internal/config"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/workflows"
)

// TestRecordHistories takes every workflow to each of its endings, and replaces the unreleased histories.
func TestRecordHistories(t *testing.T) {
	var relayDown atomic.Bool
	s, _ := mailSite(t, 5, relaytest.Options{Script: func(step relaytest.Step, _ string) relaytest.Action {
		if step == relaytest.Connect && relayDown.Load() {
			return relaytest.Action{Reply: "421 Not now"}
		}
		return relaytest.Action{}
	}}, "SCOUTMAIL_HOLD_FACTOR=0")
	s.put(records(5, 210, 1, func(i int) scout.Job {
		return scout.Job{ID: fmt.Sprint("j", i), CompanyID: fmt.Sprint("co", i), Title: "Engineer"}
	}), nil)
	ctx, temporal, solr := t.Context(), s.temporal(), s.workerOnStallingSolr()

	// An index gives way to an erasure.
	index := solr.stall(s, "index")
	forget := s.start("forget", "c1")
	eventually(t, "the index has given way", func() bool {
		return strings.Contains(historyText(t, temporal, workflows.IndexID), "answer-from-index")
	})
	solr.stalled.Store(false)
	forget.exits(0)
	index.exits(0)

	// A slot's match is cancelled midway.
	first := s.start(slowly...)
	eventually(t, "a chunk is done", func() bool { return s.scored(1) > 0 })
	mail := s.start("mail", "--slot", "morning")
	eventually(t, "the slot waits for the match", func() bool { return s.latestSlot().Name != "" && s.scored(1) > 5 })
	s.ok("match", "--cancel")
	first.exits(1)
	mail.wait()

	daily, err := temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: workflows.ControlQueue},
		workflows.DailyMatch, workflows.DailyMatchInput{Zone: config.New().Zone.String()})
	must(t, err)
	must(t, daily.Get(ctx, nil))
	// More chunks than one history holds.
	s.ok("match", "--chunk-jobs", "1")
	s.ok("mail", "--slot", "morning")

	// A dispatch waits for the relay until its history is so large that it continues as new, and is then cancelled.
	relayDown.Store(true)
	mail = s.start("mail", "--slot", "evening")
	eventually(t, "the relay has refused", func() bool { return strings.Contains(mail.stderr.String(), "421") })
	dispatch := workflows.DispatchID(s.latestSlot().SlotKey)
	full := temporal.GetWorkflow(ctx, dispatch, "").GetRunID()
	for range 5 {
		must(t, temporal.SignalWorkflow(ctx, dispatch, "", workflows.WakeSignal, make([]byte, 1<<20)))
	}
	eventually(t, "the dispatch has continued as new", func() bool {
		return temporal.GetWorkflow(ctx, dispatch, "").GetRunID() != full
	})
	must(t, temporal.CancelWorkflow(ctx, dispatch, ""))
	mail.exits(1)

	// An erasure gives way to a match, while a prune waits for it.
	forget = solr.stall(s, "forget", "c0")
	prune := s.start("prune")
	s.ok("match")
	solr.stalled.Store(false)
	forget.exits(0)
	prune.exits(0)
	s.awaitNoWorkflow()
	s.saveHistories(temporal, root+"/workflows/testdata/unreleased")
}

// saveHistories keeps the longest history of each workflow, ending and kind of start.
func (s *site) saveHistories(temporal client.Client, dir string) {
	ctx := s.t.Context()
	listed, err := temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000})
	must(s.t, err)
	longest := map[string]*workflow.WorkflowExecutionInfo{}
	for _, info := range listed.GetExecutions() {
		name := info.GetType().GetName() + "-" + info.GetStatus().String()
		if s.continues(temporal, info) {
			name += "-continued"
		}
		if info.GetHistoryLength() > longest[name].GetHistoryLength() {
			longest[name] = info
		}
	}
	must(s.t, os.RemoveAll(dir))
	must(s.t, os.MkdirAll(dir, 0o755))
	for name, info := range longest {
		execution := info.GetExecution()
		s.saveHistory(s.historyOf(temporal, execution.GetWorkflowId(), execution.GetRunId()), filepath.Join(dir, name))
	}
}

// historyOf returns the events so far of one execution, or of the latest if run is empty.
func (s *site) historyOf(temporal client.Client, id, run string) *history.History {
	var all history.History
	events := temporal.GetWorkflowHistory(s.t.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		must(s.t, err)
		all.Events = append(all.Events, event)
	}
	return &all
}

// saveHistory writes a history to path, to which it adds the extension.
func (s *site) saveHistory(all *history.History, path string) {
	host, err := os.Hostname()
	must(s.t, err)
	text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(all)
	must(s.t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	// Workers and their queues are named after the host.
	_, err = strings.NewReplacer("@"+host, "@host", `"`+host+":", `"host:`).WriteString(packer, string(text))
	must(s.t, err)
	must(s.t, packer.Close())
	must(s.t, os.WriteFile(path+".json.gz", packed.Bytes(), 0o644))
}

// continues reports whether an execution took over from another.
func (s *site) continues(temporal client.Client, info *workflow.WorkflowExecutionInfo) bool {
	execution := info.GetExecution()
	described, err := temporal.DescribeWorkflow(s.t.Context(), execution.GetWorkflowId(), execution.GetRunId())
	must(s.t, err)
	return described.RawResponse.GetWorkflowExecutionInfo().GetFirstRunId() != execution.GetRunId()
}
