package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/proto"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/workflows"
)

var workerListening = regexp.MustCompile(`"addr":"([^"]+)"`)

// watchedWorker starts a worker, and returns the URL of its health and metrics.
func (s *site) watchedWorker(flags ...string) (*process, string) {
	s.t.Helper()
	p := s.worker(append(flags, "--worker-addr", "127.0.0.1:0")...)
	return p, p.pages()
}

// awaitLog waits until a process that must keep running has logged some text.
func (p *process) awaitLog(text string) {
	p.t.Helper()
	eventually(p.t, "the log has "+text, func() bool { return p.ended() || strings.Contains(p.stderr.String(), text) })
	if p.ended() {
		p.t.Fatal(&p.stderr)
	}
}

// pages waits until a worker is ready, and returns the URL of its health and metrics.
func (p *process) pages() string {
	p.t.Helper()
	p.awaitLog(`"ready"`)
	return "http://" + workerListening.FindStringSubmatch(p.stderr.String())[1]
}

// scrape returns each series, named without "scoutmail_" and with its labels.
func scrape(t *testing.T, url string) map[string]float64 {
	t.Helper()
	reply, err := http.Get(url + "/metrics")
	must(t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(t, err)
	series := map[string]float64{}
	for _, found := range regexp.MustCompile(`(?m)^scoutmail_(.*) (\S+)$`).FindAllStringSubmatch(string(text), -1) {
		series[found[1]], err = strconv.ParseFloat(found[2], 64)
		must(t, err)
	}
	return series
}

func awaitMetric(t *testing.T, url, series string, want float64) {
	t.Helper()
	eventually(t, fmt.Sprint(series, " is ", want), func() bool {
		time.Sleep(100 * time.Millisecond)
		got, exported := scrape(t, url)[series]
		return exported && got == want
	})
}

// awaitBacklog asks for no exact depth, since Temporal only estimates it.
func awaitBacklog(t *testing.T, url, queue, kind string) {
	t.Helper()
	eventually(t, "tasks wait in "+queue, func() bool {
		time.Sleep(100 * time.Millisecond)
		return scrape(t, url)[fmt.Sprintf("queue_depth{queue=%q,type=%q}", queue, kind)] > 0
	})
}

// spanSink stands in for an OpenTelemetry collector.
type spanSink struct {
	mu    sync.Mutex
	names map[string][]string // by trace id
	raw   output
}

func (c *spanSink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request collector.ExportTraceServiceRequest
	body, err := io.ReadAll(io.TeeReader(r.Body, &c.raw))
	if err != nil || proto.Unmarshal(body, &request) != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				c.names[string(span.GetTraceId())] = append(c.names[string(span.GetTraceId())], span.GetName())
			}
		}
	}
}

func (c *spanSink) oneTraceHas(names ...string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(c.names)), func(trace []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(trace, name) })
	})
}

// historyText returns the histories of a workflow and its children, with their payloads readable.
func historyText(t *testing.T, temporal client.Client, id string) string {
	var text strings.Builder
	events := temporal.GetWorkflowHistory(t.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		must(t, err)
		wire, err := proto.Marshal(event)
		must(t, err)
		text.Write(wire)
		if child := event.GetChildWorkflowExecutionStartedEventAttributes(); child != nil {
			text.WriteString(historyText(t, temporal, child.GetWorkflowExecution().GetWorkflowId()))
		}
	}
	return text.String()
}

// slotIn returns settings under which the match and the only slot are due after some time.
func slotIn(wait time.Duration) []string {
	at := now().Add(wait).Format("15:04")
	return []string{"--match-at", at, "--slots", "morning=" + at}
}

func TestADayCanBeFollowedAndShowsNobody(t *testing.T) {
	t.Parallel()
	spans := &spanSink{names: map[string][]string{}}
	sink := httptest.NewServer(spans)
	t.Cleanup(sink.Close)
	s, _ := mailSite(t, 0, relaytest.Options{Script: func(step relaytest.Step, recipient string) relaytest.Action {
		if step == relaytest.Rcpt && strings.HasPrefix(recipient, "private0") {
			return relaytest.Action{Reply: "550 5.1.1 <" + recipient + "> is unknown"}
		}
		return relaytest.Action{}
	}}, "OTEL_EXPORTER_OTLP_ENDPOINT="+sink.URL, "OTEL_BSP_SCHEDULE_DELAY=200")
	jobs, people := make([]scout.Job, 100), make([]scout.Candidate, 3)
	for i := range jobs {
		jobs[i] = scout.Job{ID: fmt.Sprint("k", i), CompanyID: "co", Title: "Engineer"}
	}
	jobs[7].Scout.Keywords = "kotlin"
	for i := range people {
		people[i] = scout.Candidate{
			ID: fmt.Sprint("c", i), Email: fmt.Sprintf("private%d@d.example", i), Name: "Sample private",
			Resume: "kotlin and private matters", ConsentedAt: time.Unix(1e9, 0),
		}
	}
	s.put(jobs, people)

	// With no worker, the servers still tell of what is coming and of what waits.
	_, _, soon := s.serve(slotIn(10 * time.Minute)...)
	server, public, console := s.serve(slotIn(3 * time.Hour)...)
	awaitMetric(t, soon, "desired_workers", 2)
	awaitMetric(t, console, "desired_workers", 1)
	wantStatus(t, http.StatusNotFound, http.MethodGet, public+"/metrics")
	mail := s.start("mail", "--slot", "morning")
	awaitBacklog(t, console, workflows.ControlQueue, "workflow")
	awaitMetric(t, console, "workers", 0)

	worker, workerURL := s.watchedWorker()
	mail.exits(0)
	for series, want := range map[string]float64{
		`mails{state="sent"}`: 2, `mails{state="failed"}`: 1, `slots{status="finished"}`: 1,
		`run_state{state="published"}`: 1, "dead_jobs": 0, "workers": 1,
	} {
		awaitMetric(t, console, series, want)
	}
	if waits := scrape(t, workerURL)[`worker_first_attempt_age_seconds_count{queue="scoutmail-match"}`]; waits < 5 {
		t.Errorf("%v first attempts were timed", waits)
	}
	eventually(t, "one trace reaches from the command to MySQL and Solr", func() bool {
		return spans.oneTraceHas("StartWorkflow:Slot", "RunWorkflow:Match", "RunWorkflow:MatchChunk",
			"RunActivity:Score", "MySQL INSERT audiences", "Solr select", "Solr update", "RunActivity:SendMail")
	})
	temporal := s.temporal()
	slotID := workflows.SlotID(s.latestSlot().SlotKey)
	histories := historyText(t, temporal, workflows.MatchID) + historyText(t, temporal, slotID)
	if !strings.Contains(histories, `"planned"`) {
		t.Error("the dispatch's payloads were not read")
	}
	wantAlertsToBeSound(t, scrape(t, console), scrape(t, workerURL))

	// A refusal is remembered until a redrive, which cannot cure a job that is itself wrong.
	_, err := s.sql().Exec(`UPDATE keyword_sets SET members = NULL`)
	must(t, err)
	s.ok("match")
	awaitMetric(t, console, "dead_jobs", 1)
	listed := s.ok("dead", "list", "--json")
	if !strings.Contains(listed, `"k7"`) || !strings.Contains(listed, "kotlin") {
		t.Error(listed)
	}
	jobs[8].Scout.Keywords = "(unclosed"
	s.put(jobs, nil)
	still := s.start("dead", "redrive").exits(3).stdout.String()
	if strings.Contains(still, "k7") || !strings.Contains(still, "k8") {
		t.Error(still)
	}
	status := s.ok("status")
	if !strings.Contains(status, "The bottleneck of run 3 is ") || !strings.Contains(status, "dead list") {
		t.Error(status)
	}

	worker.signal(syscall.SIGTERM)
	log := worker.exits(0).stderr.String()
	scored := 0
	for line := range strings.Lines(log) {
		var entry struct {
			Msg, Step  string
			Run, Chunk int
		}
		must(t, json.Unmarshal([]byte(line), &entry))
		if entry.Msg == "step finished" && entry.Step == "Score" && entry.Run == 1 && entry.Chunk == 1 {
			scored++
		}
	}
	if scored != 1 {
		t.Errorf("the first chunk was logged %d times:\n%s", scored, log)
	}
	for what, text := range map[string]string{
		"logs": log + server.stderr.String(), "histories": histories, "spans": spans.raw.String(),
	} {
		if at := strings.Index(text, "private"); at >= 0 {
			t.Errorf("the %s show someone: %q", what, text[max(at-200, 0):min(at+50, len(text))])
		}
	}
	wantALateRunToBeReported(t, s)
}

func wantALateRunToBeReported(t *testing.T, s *site) {
	_, err := s.sql().Exec(`UPDATE runs SET state = 'running', ended_at = NULL, frozen_at = NOW() - INTERVAL 1 DAY
		WHERE id = 3`)
	must(t, err)
	server, _, console := s.serve()
	awaitMetric(t, console, "run_misses_slot", 1)
	server.awaitStderr(t, "the late run is logged", `will miss its slot","run":3`)
	status := s.ok("status") + s.ok("status", "--json")
	if !strings.Contains(status, "ALERT: run 3") || !strings.Contains(status, `"misses_slot": true`) {
		t.Error(status)
	}
	s.fails(1, "a match is running", "dead", "redrive")
}

// wantAlertsToBeSound checks the rules against what is exported, and against the operations page.
func wantAlertsToBeSound(t *testing.T, scrapes ...map[string]float64) {
	rules, err := os.ReadFile(root + "/deploy/alerts.yml")
	must(t, err)
	page, err := os.ReadFile(root + "/docs/operations.md")
	must(t, err)
	names := func(pattern string, text []byte) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			found = append(found, string(match[1]))
		}
		return found
	}
	alerts, sections := names(`- alert: (\w+)`, rules), names(`(?m)^### (Scoutmail\w+)`, page)
	if len(alerts) == 0 || !slices.Equal(alerts, sections) {
		t.Errorf("the alerts are %v, and the page's sections are %v", alerts, sections)
	}
	var exported []string
	for _, scraped := range scrapes {
		for series := range scraped {
			name, _, _ := strings.Cut(series, "{")
			exported = append(exported, name, series)
		}
	}
	for _, named := range names(`scoutmail_(\w+(?:\{\w+="\w+"\})?)`, rules) {
		if !slices.Contains(exported, named) {
			t.Errorf("an alert names %s, which is not exported", named)
		}
	}
}
