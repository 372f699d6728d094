package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"scoutmail/internal/config"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/imports"
)

func now() time.Time { return time.Now().In(config.New().Zone) }

// load stores a whole market, past included.
func (s *site) load(m *matchtest.Market) {
	s.t.Helper()
	ctx := s.t.Context()
	s.put(m.Jobs, m.Candidates)
	_, err := s.store.Consent.ImportOptOuts(ctx, imports.Write, m.OptOuts)
	must(s.t, err)
	_, err = s.store.Consent.ImportExclusions(ctx, imports.Write, m.Exclusions)
	must(s.t, err)
	var parents []scout.Affiliation
	for company, parent := range m.Companies {
		parents = append(parents, scout.Affiliation{CompanyID: company, ParentID: parent})
	}
	_, err = s.store.Companies.PutAffiliations(ctx, imports.Write, parents)
	must(s.t, err)
	loader := s.store.History.LoadHistory(imports.Write, history.Buffer)
	_, _, err = loader.Add(ctx, m.History)
	must(s.t, err)
	_, _, err = loader.Flush(ctx)
	must(s.t, err)
}

func (s *site) currentRun() *scout.Run {
	s.t.Helper()
	run, err := s.store.Runs.CurrentRun(s.t.Context())
	must(s.t, err)
	return run
}

func shortlistRows(rows []matchtest.Row) (cells [][]string) {
	for i, row := range rows {
		cells = append(cells, []string{row.CandidateID, strconv.Itoa(i + 1), row.JobID, row.Score.String()})
	}
	return cells
}

// agreesWithOracle holds the three exports of the current run against the market.
func (s *site) agreesWithOracle(m *matchtest.Market) {
	s.t.Helper()
	oracle, err := matchtest.NewOracle(m, s.currentRun())
	must(s.t, err)
	var audiences, matches, shortlists [][]string
	byJobID := func(x, y scout.Job) int { return strings.Compare(x.ID, y.ID) }
	for _, job := range slices.SortedFunc(slices.Values(m.Jobs), byJobID) {
		audience := oracle.Audience(&job)
		audiences = append(audiences, []string{job.ID, strconv.Itoa(len(audience))})
		for _, row := range audience {
			matches = append(matches, []string{row.JobID, row.CandidateID, row.Score.String()})
		}
	}
	byCandidateID := func(x, y scout.Candidate) int { return strings.Compare(x.ID, y.ID) }
	for _, c := range slices.SortedFunc(slices.Values(m.Candidates), byCandidateID) {
		shortlists = append(shortlists, shortlistRows(oracle.Shortlist(&c))...)
	}
	if len(shortlists) < len(m.Candidates) {
		s.t.Fatalf("the oracle lists only %d pairs, which proves little", len(shortlists))
	}
	sameRows(s.t, "audiences", s.export("audiences"), audiences)
	sameRows(s.t, "shortlists", s.export("shortlists"), shortlists)
	sameRows(s.t, "matches", s.export("matches"), matches)
}

func sameRows(t testing.TB, what string, got, want [][]string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if !slices.Equal(got[i], want[i]) {
			t.Fatalf("row %d of %s is %v, want %v", i+1, what, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s has %d rows, want %d", what, len(got), len(want))
	}
}

// Each run after the first reuses keyword sets, so this also shows that an incremental run equals a cold one.
func TestRunsEqualTheOracleAsRecordsChange(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), matchtest.NewGenerator(1, now())
	m := g.Market(90, 400)
	s.load(m)
	s.worker()
	for round, chunkJobs := range []int{1000, 7, 30, 1000, 45} {
		s.ok("match", "--chunk-jobs", strconv.Itoa(chunkJobs), "--shortlist-size", strconv.Itoa(20-4*round),
			"--shard-candidates", []string{"1000", "100"}[round%2])
		s.agreesWithOracle(m)
		for range 25 {
			c, job := &m.Candidates[g.IntN(len(m.Candidates))], &m.Jobs[g.IntN(len(m.Jobs))]
			*c, *job = g.Rewritten(c), g.Job(job.ID)
		}
		m.Candidates = append(m.Candidates, g.Candidate(fmt.Sprint("new", round)))
		s.put(m.Jobs, m.Candidates)
		if round == 2 {
			s.ok("index")
		}
	}
}

func TestTheViewEqualsTheExport(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.load(matchtest.NewGenerator(2, now()).Market(40, 100))
	s.fails(1, "scoutmail match", "export", "shortlists")
	s.worker()
	s.ok("match")
	const query = "SELECT candidate_id, `rank`, job_id, score FROM current_shortlists ORDER BY 1, 2"
	rows, err := s.sql().QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	var view [][]string
	for rows.Next() {
		row := make([]string, 4)
		must(t, rows.Scan(&row[0], &row[1], &row[2], &row[3]))
		view = append(view, row)
	}
	must(t, rows.Err())
	if len(view) == 0 {
		t.Fatal("the view is empty, which proves nothing")
	}
	sameRows(t, "the view", view, s.export("shortlists"))

	var status struct{ Runs []scout.Run }
	must(t, json.Unmarshal([]byte(s.ok("status", "--json")), &status))
	run := status.Runs[0]
	if run.State != scout.RunPublished || int(run.Pairs) != len(s.export("matches")) || run.Candidates != 100 {
		t.Errorf("status shows %+v", run)
	}
}

// scored counts the finished chunks of a run.
func (s *site) scored(run scout.RunID) (chunks int) {
	steps, err := s.store.Runs.Steps(s.t.Context(), run)
	must(s.t, err)
	for _, step := range steps {
		if step.Stage == scout.StageScore {
			chunks++
		}
	}
	return chunks
}

// stopMidRun freezes a worker once a run has finished a chunk, and checks that it has more to do.
func (s *site) stopMidRun(worker *process, run scout.RunID) {
	s.t.Helper()
	eventually(s.t, "a chunk is done", func() bool { return s.scored(run) > 0 })
	worker.signal(syscall.SIGSTOP)
	if r, err := s.store.Runs.Run(s.t.Context(), run); err != nil || s.scored(run) >= r.Chunks-2 {
		s.t.Fatalf("the run was not caught midway: %v", err)
	}
}

var slowly = []string{"match", "--chunk-jobs", "3", "--chunk-window", "1"}

func TestAnImportOrIndexDuringARunDoesNotAlterIt(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), matchtest.NewGenerator(3, now())
	before := g.Market(60, 200)
	s.load(before)
	worker, first := s.worker(), s.start(slowly...)
	s.stopMidRun(worker, 1)
	joined := s.start(slowly...)
	joined.awaitStderr(t, "the second command waits", "matching")

	after := *before
	after.Jobs, after.Candidates = slices.Clone(before.Jobs), slices.Clone(before.Candidates)
	for i, job := range after.Jobs {
		after.Jobs[i] = g.Job(job.ID)
	}
	for i, c := range after.Candidates {
		after.Candidates[i] = g.Rewritten(&c)
	}
	s.put(after.Jobs, after.Candidates)
	index := s.start("index")
	worker.signal(syscall.SIGCONT)
	for _, p := range []*process{first, joined} {
		if said := p.exits(0).stdout.String(); !strings.HasPrefix(said, "Run 1 ") {
			t.Errorf("match says %q", said)
		}
	}
	index.exits(0)
	s.agreesWithOracle(before)
	s.ok("match")
	s.agreesWithOracle(&after)
}

func TestAMatchOfOtherInputFollowsTheOneInProgress(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), matchtest.NewGenerator(4, now())
	m := g.Market(45, 100)
	s.load(m)
	worker, first := s.worker(), s.start(slowly...)
	eventually(t, "the input is frozen", func() bool { _, err := s.store.Runs.Run(t.Context(), 1); return err == nil })
	m.Candidates = append(m.Candidates, g.Candidate("late"))
	s.put(nil, m.Candidates)
	second := s.start(slowly...)
	s.stopMidRun(worker, 1)
	first.signal(syscall.SIGINT)
	if said := first.exits(1).stderr.String(); !strings.Contains(said, "match --cancel") {
		t.Errorf("Ctrl-C says %q", said)
	}
	worker.signal(syscall.SIGCONT)
	if said := second.exits(0).stdout.String(); !strings.HasPrefix(said, "Run 2 ") {
		t.Errorf("match says %q", said)
	}
	if run, err := s.store.Runs.Run(t.Context(), 1); err != nil || run.State != scout.RunPublished {
		t.Errorf("the detached run is %+v, %v", run, err)
	}
	s.agreesWithOracle(m)
}

func TestACancelledMatchPublishesNothing(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), matchtest.NewGenerator(5, now())
	m := g.Market(60, 100)
	s.load(m)
	worker := s.worker()
	s.ok("match")
	s.put([]scout.Job{g.Job("late")}, nil)
	second := s.start(slowly...)
	s.stopMidRun(worker, 2)
	s.ok("match", "--cancel")
	worker.signal(syscall.SIGCONT)
	if said := second.exits(1).stderr.String(); !strings.Contains(said, "cancelled") {
		t.Errorf("match says %q", said)
	}
	if status := s.ok("status"); !strings.Contains(status, "cancelled") || s.currentRun().ID != 1 {
		t.Errorf("status shows\n%s", status)
	}
	s.agreesWithOracle(m)
}

func TestAnEmptySiteMatches(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker()
	s.ok("match")
	s.put([]scout.Job{{ID: "=1+1", CompanyID: "c", Title: "t", Scout: scout.Conditions{Keywords: "go"}}}, nil)
	s.ok("match")
	sameRows(t, "audiences", s.export("audiences"), [][]string{{"'=1+1", "0"}})
	sameRows(t, "raw audiences", s.export("audiences", "--raw"), [][]string{{"=1+1", "0"}})
	sameRows(t, "shortlists", s.export("shortlists"), nil)
	s.fails(1, `job "other"`, "export", "matches", "--job", "other")
}
