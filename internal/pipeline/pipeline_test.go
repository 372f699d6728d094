package pipeline

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"scoutmail/internal/config"
	"scoutmail/internal/match"
	"scoutmail/internal/match/matchtest"
	"scoutmail/internal/scout"
	"scoutmail/internal/solr"
	"scoutmail/internal/store"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/runs"
	"scoutmail/internal/store/sqldb"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unwatched(int, int) {}

// world is a market in MySQL, and Solr behind a proxy that can spoil its replies.
type world struct {
	*Pipeline
	t        *testing.T
	dsn      string
	g        matchtest.Generator
	market   *matchtest.Market
	settings scout.MatchSettings
	spoil    atomic.Pointer[func(reply []byte) []byte]
}

func newWorld(t *testing.T, seed uint64, jobs, candidates int) *world {
	settings := config.New()
	g := matchtest.NewGenerator(seed, time.Now().In(settings.Zone))
	w := &world{t: t, dsn: storetest.DSN(t), g: g, settings: settings.MatchSettings()}
	db, err := store.Open(w.dsn)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })

	solrURL, collection := testbed.Solr(t)
	target, err := url.Parse(strings.TrimSuffix(solrURL, "/solr"))
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		spoil := w.spoil.Load()
		if spoil == nil {
			return nil
		}
		reply, err := io.ReadAll(response.Body)
		response.Header.Del("Content-Length")
		response.Body = io.NopCloser(bytes.NewReader((*spoil)(reply)))
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	index, err := solr.New(solr.Config{URLs: []string{server.URL + "/solr"}, Collection: collection})
	must(t, err)
	must(t, index.Migrate(t.Context()))

	w.Pipeline, w.settings.ChunkJobs = New(db, index), max(jobs/3, 1)
	if seed%2 == 1 {
		w.settings.ShardCandidates = candidates / 3
	}
	whole := w.g.Market(jobs, candidates)
	w.market = &matchtest.Market{Jobs: whole.Jobs, Candidates: whole.Candidates}
	w.put()
	return w
}

func (w *world) put() {
	must(w.t, w.store.Records.PutJobs(w.t.Context(), w.market.Jobs))
	must(w.t, w.store.Records.PutCandidates(w.t.Context(), w.market.Candidates))
}

// begin freezes, prepares and indexes a run.
func (w *world) begin() *scout.Run {
	ctx := w.t.Context()
	run, err := w.Freeze(ctx, rand.Text(), scout.DateOf(w.g.Now, w.g.Now.Location()), w.settings)
	must(w.t, err)
	// In this order, Prepare searches for nothing ahead.
	_, err = w.Prepare(ctx, run.ID)
	must(w.t, err)
	_, err = w.IndexRun(ctx, run.ID, unwatched)
	must(w.t, err)
	run, err = w.store.Runs.Run(ctx, run.ID)
	must(w.t, err)
	return run
}

// finish does every step that follows begin, whether or not it has been done.
func (w *world) finish(p *Pipeline, run *scout.Run) error {
	ctx := w.t.Context()
	for n := range run.Chunks {
		if _, err := p.Search(ctx, run.ID, n); err != nil {
			return err
		}
		if _, err := p.Score(ctx, run.ID, n, unwatched); err != nil {
			return err
		}
	}
	for n := range run.Ranges {
		if _, err := p.Rank(ctx, run.ID, n); err != nil {
			return err
		}
	}
	return p.store.Runs.Publish(ctx, run.ID)
}

func (w *world) agreesWithOracle() {
	w.t.Helper()
	run, err := w.store.Runs.CurrentRun(w.t.Context())
	must(w.t, err)
	oracle, err := matchtest.NewOracle(w.market, run)
	must(w.t, err)
	var got, want []matchtest.Row
	must(w.t, w.EachShortlisted(w.t.Context(), run, func(e Entry) error {
		got = append(got, matchtest.Row{CandidateID: e.CandidateID, JobID: e.JobID, Score: e.Score})
		return nil
	}))
	byID := func(x, y scout.Candidate) int { return strings.Compare(x.ID, y.ID) }
	for _, c := range slices.SortedFunc(slices.Values(w.market.Candidates), byID) {
		want = append(want, oracle.Shortlist(&c)...)
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		w.t.Fatalf("run %d has %d shortlist rows, which differ from the oracle's %d", run.ID, len(got), len(want))
	}
	got, want = nil, nil
	must(w.t, w.EachMatch(w.t.Context(), run, "", func(e Entry) error {
		got = append(got, matchtest.Row{CandidateID: e.CandidateID, JobID: e.JobID, Score: e.Score})
		return nil
	}))
	sizes, err := w.store.Runs.AudienceSizes(w.t.Context(), run)
	must(w.t, err)
	for _, size := range sizes {
		job := &w.market.Jobs[size.Job-1]
		if _, err := scout.ParseKeywords(job.Scout.Keywords); err == nil {
			audience := oracle.Audience(job)
			require.Equal(w.t, len(audience), size.Matched, "the audience of %s", job.ID)
			want = append(want, audience...)
		}
	}
	require.Equal(w.t, want, got)
}

func (w *world) items(run *scout.Run, stage scout.Stage) (items int64) {
	steps, err := w.store.Runs.Steps(w.t.Context(), run.ID)
	must(w.t, err)
	for _, step := range steps {
		if step.Stage == stage {
			items += step.Items
		}
	}
	return items
}

func TestStepsMayRunBesideThemselves(t *testing.T) {
	w := newWorld(t, 1, 60, 200)
	run := w.begin()
	again, err := w.Freeze(t.Context(), run.WorkflowRunID, run.Date, w.settings)
	if err != nil || again.ID != run.ID {
		t.Fatalf("freezing again gives %+v, %v", again, err)
	}
	if err := w.store.Runs.Publish(t.Context(), run.ID); !errors.Is(err, runs.ErrUnpublishable) {
		t.Fatalf("publishing an unfinished run gives %v", err)
	}
	var workers errgroup.Group
	for range 4 {
		workers.Go(func() error { return w.finish(New(w.store, w.solr), run) })
	}
	must(t, workers.Wait())
	w.agreesWithOracle()
}

func TestAnIncrementalRunEqualsAColdOne(t *testing.T) {
	w := newWorld(t, 2, 40, 120)
	w.settings.ShortlistSize = 40
	changedTexts := int64(120)
	for round := range 12 {
		w.settings.ShardCandidates = []int{1000, 25, 60}[round%3]
		// Solr searches the changed texts in some rounds, and the worker in the others.
		w.fewChanges = fewChanges * uint64(round%2)
		run := w.begin()
		if indexed := w.items(run, scout.StageIndex); indexed != changedTexts {
			t.Errorf("round %d indexed %d documents for %d changed texts", round, indexed, changedTexts)
		}
		if round%4 == 2 {
			// A run that dies early leaves only some of its keyword sets to the next.
			_, err := w.Search(t.Context(), run.ID, 0)
			must(t, err)
		} else {
			must(t, w.finish(w.Pipeline, run))
			w.agreesWithOracle()
		}
		changedTexts = 0
		for _, i := range w.g.Perm(len(w.market.Candidates))[:w.g.IntN(3)*8] {
			c, before := &w.market.Candidates[i], w.market.Candidates[i]
			if *c = w.g.Candidate(c.ID); i%3 == 0 {
				c.Title, c.Resume, c.Skills = before.Title, before.Resume, before.Skills
			}
			if !slices.Equal(c.SearchText(), before.SearchText()) {
				changedTexts++
			}
		}
		job := &w.market.Jobs[w.g.IntN(len(w.market.Jobs))]
		*job = w.g.Job(job.ID)
		w.put()
	}
}

func TestShardsFindTheirKeywordsAndHistoryInAnySection(t *testing.T) {
	w, ctx := newWorld(t, 2, 30, 0), t.Context()
	db := sqlx.MustOpen("mysql", w.dsn)
	defer db.Close()
	whole := w.g.Market(30, 90)
	for i := range whole.History {
		whole.History[i].JobID = w.market.Jobs[i%len(w.market.Jobs)].ID
	}
	// The candidates lie on both sides of the starts of two sections, and some share addresses across them.
	for i, some := range slices.Collect(slices.Chunk(whole.Candidates, 30)) {
		if i > 0 {
			db.MustExec(`INSERT INTO candidates (num, id) VALUES (?, ?)`, i*scout.SectionSize-15, fmt.Sprint("gap", i))
		}
		w.market.Candidates = append(w.market.Candidates, some...)
		w.put()
	}
	w.market.History = whole.History
	_, _, err := w.store.History.LoadHistory(imports.Write, 1).Add(ctx, whole.History)
	must(t, err)
	var sections []int
	must(t, db.Select(&sections, `SELECT DISTINCT section FROM history_blocks ORDER BY section`))
	require.Equal(t, []int{0, 1, 2}, sections)
	for _, size := range []int{200_000, scout.SectionSize} {
		w.settings.ShardCandidates, w.settings.ChunkJobs = size, 30
		must(t, w.finish(w.Pipeline, w.begin()))
		w.agreesWithOracle()
	}
}

func TestOnlyWhatHasChangedIsCompiledAgain(t *testing.T) {
	w, ctx := newWorld(t, 7, 20, 40), t.Context()
	compiles := func(want int, after string) {
		run, err := w.Freeze(ctx, rand.Text(), scout.DateOf(w.g.Now, w.g.Now.Location()), w.settings)
		must(t, err)
		for part := range 3 {
			compiled, err := w.Compile(ctx, run.ID, part, 3)
			must(t, err)
			want -= int(compiled)
		}
		require.Zero(t, want, after)
		must(t, w.finish(w.Pipeline, w.begin()))
		w.agreesWithOracle()
	}
	must(t, w.CompileAhead(ctx, &w.settings))
	compiles(0, "compiling ahead")

	w.market.Candidates[3].Resume += ", alpha"
	w.market.Jobs[5].Title += " Lead"
	w.put()
	compiles(2, "two edits")

	w.settings.BuiltinAliases = false
	compiles(60, "other aliases")

	catalogue, err := scout.NewCatalogue(nil, []scout.Label{{Field: "industries", Code: "bank"}})
	must(t, err)
	must(t, w.store.Catalogues.Put(ctx, catalogue))
	w.market.Catalogue = catalogue
	compiles(60, "a new label")
}

func TestSearchingAheadWaitsForTheIndexAndMarksNoStepAsDone(t *testing.T) {
	w, ctx := newWorld(t, 9, 30, 60), t.Context()
	run, err := w.Freeze(ctx, rand.Text(), scout.DateOf(w.g.Now, w.g.Now.Location()), w.settings)
	must(t, err)
	_, err = w.Prepare(ctx, run.ID)
	must(t, err)
	run, err = w.store.Runs.Run(ctx, run.ID)
	must(t, err)
	first, err := w.chunk(ctx, run, 0)
	must(t, err)

	unansweredAfterSearching := func() []string {
		w.searchAhead(ctx, run.ID, []*match.Chunk{first})
		indexed, err := w.store.Runs.Run(ctx, run.ID)
		must(t, err)
		terms, err := w.store.Runs.Unanswered(ctx, indexed.Analysis, indexed.TextRevision, first.Terms)
		must(t, err)
		return terms
	}
	require.NotEmpty(t, unansweredAfterSearching())
	_, err = w.IndexRun(ctx, run.ID, unwatched)
	must(t, err)
	require.Empty(t, unansweredAfterSearching())
	_, err = w.store.Runs.Step(ctx, run.ID, scout.StageSearch, 0)
	require.ErrorIs(t, err, sqldb.ErrNotFound)
	must(t, w.finish(w.Pipeline, run))
	w.agreesWithOracle()
}

func TestALosingPrepareKeepsNoPool(t *testing.T) {
	w, ctx := newWorld(t, 2, 10, 20), t.Context()
	run, loser := w.begin(), New(w.store, w.solr)
	pool, err := w.loadShard(ctx, run.ID, 0)
	must(t, err)
	err = loser.finishPrepare(ctx, run, scout.Step{Stage: scout.StagePrepare}, run.Recipe.V, pool, nil)
	require.ErrorIs(t, err, runs.ErrSuperseded)
	require.Nil(t, loser.pools.take(cacheKey{run: run.ID}))
}

func TestARunUpdatesItsAnswersFromWhicheverEarlierOnesItFinds(t *testing.T) {
	w, ctx := newWorld(t, 2, 40, 120), t.Context()
	change := func(first int) *scout.Run {
		for i := first; i < first+40; i++ {
			w.market.Candidates[i] = w.g.Candidate(w.market.Candidates[i].ID)
		}
		w.put()
		return w.begin()
	}
	must(t, w.finish(w.Pipeline, w.begin()))
	second := change(0)
	must(t, w.finish(w.Pipeline, second))
	third := change(40)
	_, err := w.Search(ctx, third.ID, 0)
	must(t, err)
	db := sqlx.MustOpen("mysql", w.dsn)
	defer db.Close()
	db.MustExec(`DELETE FROM keyword_sets WHERE text_revision = ?`, second.TextRevision)
	must(t, w.finish(w.Pipeline, third))
	w.agreesWithOracle()
}

func TestAnInterruptedDraftLeavesTheNextOneSound(t *testing.T) {
	w, ctx := newWorld(t, 2, 5, 20), t.Context()
	w.market.Candidates[0].Resume = "zulu"
	w.put()
	run := w.begin()
	w.market.Candidates[0].Resume = "yankee"
	w.put()
	_, err := w.Index(ctx, unwatched)
	must(t, err)

	interrupted, interrupt := context.WithCancel(ctx)
	defer interrupt()
	tapped, err := store.Open(testbed.Tap(t, w.dsn, func(statement []byte) (pass, cut bool) {
		if bytes.Contains(statement, []byte("resume")) && interrupted.Err() == nil {
			interrupt()
			return false, true
		}
		return true, false
	}))
	must(t, err)
	defer tapped.Close()
	p, sets := New(tapped, w.solr), runs.KeywordSets{}
	require.ErrorIs(t, p.answerUnseen(interrupted, run, []string{"zulu"}, sets), ErrNoSearch)
	must(t, p.answerUnseen(ctx, run, []string{"zulu"}, sets))
	require.Equal(t, []uint32{1}, sets["zulu"].ToArray())
}

func TestAPoolOfAnotherReleaseIsNotScored(t *testing.T) {
	w := newWorld(t, 2, 10, 20)
	run, db := w.begin(), sqlx.MustOpen("mysql", w.dsn)
	defer db.Close()
	db.MustExec(`UPDATE runs SET recipe = 1`)
	require.ErrorIs(t, w.finish(w.Pipeline, run), ErrAnalysisChanged)
}

func TestASolrFaultIsNeverTakenForNoMatches(t *testing.T) {
	w := newWorld(t, 3, 30, 100)
	run := w.begin()
	for name, spoil := range map[string]func([]byte) []byte{
		"an error": func([]byte) []byte { return []byte(`{"responseHeader":{"status":500},"error":{"msg":"no"}}`) },
		"a partial reply": func(b []byte) []byte {
			return bytes.Replace(b, []byte(`"status"`), []byte(`"partialResults":true,"status"`), 1)
		},
		"a cut reply":    func(b []byte) []byte { return b[:len(b)*9/10] },
		"an empty reply": func([]byte) []byte { return nil },
	} {
		w.spoil.Store(&spoil)
		if err := w.finish(w.Pipeline, run); err == nil || w.items(run, scout.StageSearch) > 0 {
			t.Fatalf("%s passed: %v", name, err)
		}
	}
	w.spoil.Store(nil)

	// An index that has been emptied answers well, with nothing.
	held, err := w.solr.Digests(t.Context())
	must(t, err)
	for num := range held {
		must(t, w.solr.Delete(t.Context(), []uint32{num}))
	}
	must(t, w.solr.Commit(t.Context()))
	must(t, w.finish(w.Pipeline, run))
	w.agreesWithOracle()
}

func TestABadJobIsLeftOutUnlessThereAreTooMany(t *testing.T) {
	w := newWorld(t, 4, 150, 50)
	spoil := func(n int) *scout.Run {
		// The importer refuses these, but a later release may be stricter than the one that stored them.
		w.market.Jobs = append(w.market.Jobs, scout.Job{
			ID: fmt.Sprint("bad", n), CompanyID: "x", Title: "t", Scout: scout.Conditions{Keywords: "(unclosed"},
		})
		w.put()
		return w.begin()
	}
	must(t, w.finish(w.Pipeline, spoil(1)))
	w.agreesWithOracle()
	if err := w.finish(w.Pipeline, spoil(2)); !errors.Is(err, runs.ErrUnpublishable) {
		t.Errorf("with over 1%% of jobs dead, the run gives %v", err)
	}
	if current, err := w.store.Runs.CurrentRun(t.Context()); err != nil || current.ID != 1 || current.DeadJobs != 1 {
		t.Errorf("the current run is %+v, %v", current, err)
	}
}

func TestAnAbandonedRunTakesNoMoreResults(t *testing.T) {
	w := newWorld(t, 5, 9, 20)
	run := w.begin()
	must(t, w.store.Runs.Abandon(t.Context(), run.WorkflowRunID, scout.RunCancelled, ""))
	step := scout.Step{Stage: scout.StageScore, StartedAt: time.Now(), Items: 1}
	late := w.store.Runs.FinishScore(t.Context(), run.ID, step, runs.Scored{})
	for _, err := range []error{late, w.finish(w.Pipeline, run), w.store.Runs.Publish(t.Context(), run.ID)} {
		if !errors.Is(err, runs.ErrRunEnded) || w.items(run, scout.StageScore) > 0 {
			t.Errorf("got %v, want that the run has ended", err)
		}
	}
}
