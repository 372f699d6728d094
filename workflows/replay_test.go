package workflows

import (
	"compress/gzip"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

//go:generate go test -tags record -count 1 -run TestRecordHistories ../internal/e2e

// replayed is every workflow that a worker registers.
var replayed = []any{Match, MatchChunk, Index, DailyMatch, Slot, Dispatch, Forget, Prune}

var silent = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

func TestRecordedHistoriesReplay(t *testing.T) {
	replayer := worker.NewWorkflowReplayer()
	for _, workflow := range replayed {
		replayer.RegisterWorkflow(workflow)
	}
	for _, path := range glob(t, "testdata/*/*.json.gz") {
		t.Run(strings.TrimPrefix(path, "testdata/"), func(t *testing.T) {
			file, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			text, err := gzip.NewReader(file)
			if err != nil {
				t.Fatal(err)
			}
			history, err := client.HistoryFromJSON(text, client.HistoryJSONOptions{})
			if err != nil {
				t.Fatal(err)
			}
			// A workflow's id decides whom it waits for.
			id := history.Events[0].GetWorkflowExecutionStartedEventAttributes().GetWorkflowId()
			options := worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: id}}
			if err := replayer.ReplayWorkflowHistoryWithOptions(silent, history, options); err != nil {
				t.Fatalf("this would break a workflow that is running at the deploy; see CONTRIBUTING.md: %v", err)
			}
		})
	}
}

func TestEveryWorkflowHasAHistory(t *testing.T) {
	listed := map[string]bool{}
	for _, workflow := range replayed {
		name := runtime.FuncForPC(reflect.ValueOf(workflow).Pointer()).Name()
		listed[strings.TrimPrefix(filepath.Ext(name), ".")] = true
	}
	declaration, declared := regexp.MustCompile(`(?m)^func ([A-Z]\w*)\(\w+ workflow\.Context`), 0
	for _, path := range glob(t, "*.go") {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range declaration.FindAllStringSubmatch(string(source), -1) {
			if declared++; !listed[found[1]] {
				t.Errorf("%s is not in the list of replayed workflows", found[1])
			}
			glob(t, "testdata/*/"+found[1]+"-Completed*")
		}
	}
	if declared != len(listed) {
		t.Errorf("%d workflows are declared, and %d listed", declared, len(listed))
	}
	endings := []string{"Match-ContinuedAsNew", "Match-Canceled", "Dispatch-ContinuedAsNew", "Slot-Failed"}
	for _, ending := range endings {
		glob(t, "testdata/*/"+ending+"*")
	}
}

// A deploy finds most workflows at one of the points where they wait.
func TestEveryReleasedFormatHasWorkflowsInFlight(t *testing.T) {
	waiting := []string{
		"Slot-Running-match", "Slot-Running-dispatch", "Slot-Running-shadow", "DailyMatch-Running-match",
		"Match-Running-index", "Dispatch-Running-held", "Dispatch-Running-paused",
		"Prune-Running-match", "Prune-Running-forget", "Forget-Running-erase",
	}
	for _, format := range glob(t, "testdata/format-*") {
		for _, name := range waiting {
			if _, err := os.Stat(filepath.Join(format, name+".json.gz")); err != nil {
				t.Errorf("have TestRecordRelease record it: %v", err)
			}
		}
	}
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Errorf("there is no %s: have TestRecordHistories run it, and `go generate ./workflows`", pattern)
	}
	return paths
}
