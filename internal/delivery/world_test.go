package delivery

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"scoutmail/internal/digest"
	"scoutmail/internal/reason"
	"scoutmail/internal/relay"
	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/audit"
	"scoutmail/internal/store/imports"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/storetest"
	"scoutmail/internal/testbed"
)

const patience = 2 * time.Minute

func TestMain(m *testing.M) { testbed.Main(m) }

// world is a database, a scripted relay and a market. Job i is "j<i>" of company "co<i>", candidate i is "c<i>",
// and both are numbered i, from 1.
type world struct {
	t          testing.TB
	ctx        context.Context
	dsn        string
	db         *store.Store
	server     *relaytest.Server
	slots      *Slots
	opts       Options
	today      scout.Date
	jobs       []scout.Job
	candidates []scout.Candidate
}

type testLinks struct{}

func (testLinks) OptOutURL(c *scout.CandidateVersion, _ []*scout.JobVersion) string {
	return "https://jobs.example/out/" + c.ID
}

type script = func(step relaytest.Step, recipient string) relaytest.Action

// at is a script that acts at one step only.
func at(step relaytest.Step, act func(recipient string) relaytest.Action) script {
	return func(now relaytest.Step, recipient string) relaytest.Action {
		if now != step {
			return relaytest.Action{}
		}
		return act(recipient)
	}
}

// always is a script that gives every recipient the same action at one step.
func always(step relaytest.Step, action relaytest.Action) script {
	return at(step, func(string) relaytest.Action { return action })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func address(i int) string { return fmt.Sprintf("c%d@mail.example", i) }

func newWorld(t testing.TB, jobs, candidates int, act script) *world {
	return newDatabase(t).world(t, jobs, candidates, act)
}

// database is a DSN. A test's cases take turns in one.
type database string

func newDatabase(t testing.TB) database { return database(storetest.DSN(t)) }

func (d database) world(t testing.TB, jobs, candidates int, act script) *world {
	w := &world{t: t, ctx: t.Context(), dsn: string(d), today: scout.DateOf(time.Now(), time.UTC)}
	w.db = w.open(w.dsn)
	for table := range strings.FieldsSeq(`candidates candidate_versions jobs job_versions optouts exclusions
		history_blocks slots deliveries job_mails job_months company_mails deferred_counts`) {
		w.exec(`DELETE FROM ` + table)
	}
	renderer, err := digest.New(digest.Options{Sender: digest.Sender{
		Name: "Sample Jobs", Email: "scout@jobs.example", PostalAddress: "1 Sample St", Contact: "help@jobs.example",
	}})
	must(t, err)
	calendar := scout.Calendar{Zone: time.UTC}
	planner := Planner{Store: w.db, JobsPerMail: 2, HoldFactor: 2}
	w.slots = &Slots{Planner: planner, Calendar: calendar, Validity: time.Hour}
	composer := &Composer{Renderer: renderer, Links: testLinks{}, Zone: time.UTC}
	w.opts = Options{
		TestRelay: true, Composer: composer, Calendar: calendar,
		Log: slog.New(slog.DiscardHandler), Connections: 8, RetryDelay: 20 * time.Millisecond,
	}
	w.serve(relaytest.Options{Script: act})
	for i := 1; i <= jobs; i++ {
		job := scout.Job{ID: fmt.Sprint("j", i), CompanyID: fmt.Sprint("co", i), Title: fmt.Sprintf("Role %d.", i)}
		w.jobs = append(w.jobs, job)
	}
	for i := 1; i <= candidates; i++ {
		w.candidates = append(w.candidates, scout.Candidate{
			ID: fmt.Sprint("c", i), Email: address(i), Locale: scout.English, ConsentedAt: time.Unix(1e9, 0),
		})
	}
	return w
}

func (w *world) open(dsn string) *store.Store {
	db, err := store.Open(dsn)
	must(w.t, err)
	w.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (w *world) serve(opts relaytest.Options) {
	w.server = relaytest.Start(w.t, opts)
	w.connect(w.server.URL())
}

func (w *world) connect(url string) {
	var err error
	w.opts.Relay, err = relay.New(url, relay.Options{RootCAs: w.server.CA()})
	must(w.t, err)
}

// put stores the market as the test has edited it.
func (w *world) put() {
	w.t.Helper()
	must(w.t, w.db.Records.PutJobs(w.ctx, w.jobs))
	must(w.t, w.db.Records.PutCandidates(w.ctx, w.candidates))
}

// match stores the market and a run in which everyone's shortlist is every job in order, and later
// candidates score higher.
func (w *world) match(date scout.Date) *scout.Run {
	return w.matchWith(date, func(candidate scout.CandidateNum) (jobs []scout.ScoredJob) {
		for i := range w.jobs {
			score := scout.Score(900_000 - 10_000*i + int(candidate))
			jobs = append(jobs, scout.ScoredJob{Job: scout.JobNum(i + 1), Score: score, Fit: scout.GoodFit})
		}
		return jobs
	})
}

func (w *world) matchWith(date scout.Date, shortlist func(scout.CandidateNum) []scout.ScoredJob) *scout.Run {
	w.t.Helper()
	w.put()
	must(w.t, w.db.Ledger.FoldLedger(w.ctx))
	settings := scout.MatchSettings{Cooldowns: scout.Cooldowns{PairDays: 90, EmployerDays: 7}}
	run, err := w.db.Runs.Freeze(w.ctx, rand.Text(), date, settings, "")
	must(w.t, err)
	shortlists := make([]scout.Shortlist, len(w.candidates))
	for i := range shortlists {
		num := scout.CandidateNum(i + 1)
		shortlists[i] = scout.Shortlist{Candidate: num, Jobs: shortlist(num)}
	}
	now := time.Now()
	step := scout.Step{Stage: scout.StageRank, StartedAt: now, EndedAt: now}
	must(w.t, w.db.Runs.FinishRank(w.ctx, run.ID, step, shortlists))
	return run
}

func (w *world) plan(run *scout.Run, name string) scout.SlotKey {
	w.t.Helper()
	key := scout.SlotKey{Date: run.Date, Name: name}
	_, err := w.slots.Open(w.ctx, key, time.Now())
	must(w.t, err)
	must(w.t, w.slots.Write(w.ctx, key, run.ID))
	return key
}

// morning matches and plans today's first slot.
func (w *world) morning() scout.SlotKey { return w.plan(w.match(w.today), "morning") }

func (w *world) survey(key scout.SlotKey, live ...string) Standing {
	w.t.Helper()
	standing, err := w.slots.Survey(w.ctx, key, live, reason.Reason{})
	must(w.t, err)
	return standing
}

// start runs a pass in the background, as a worker of its own, and returns what waits for it.
func (w *world) start(ctx context.Context, order Order) (wait func() Report) {
	var (
		report Report
		err    error
	)
	done, sender := make(chan struct{}), NewSender(w.db, w.opts)
	go func() {
		defer close(done)
		report, err = sender.Send(ctx, order)
	}()
	return func() Report {
		w.t.Helper()
		select {
		case <-done:
		case <-time.After(patience):
			w.t.Fatal("the pass did not end")
		}
		must(w.t, err)
		return report
	}
}

func (w *world) pass(key scout.SlotKey) Report {
	w.t.Helper()
	return w.start(w.ctx, Order{Slot: key, Claim: rand.Text()})()
}

// dispatch does what the workflow does, until the slot has ended or needs an operator.
func (w *world) dispatch(key scout.SlotKey) (standing Standing) {
	w.t.Helper()
	w.eventually("the slot ends", func() bool {
		if standing = w.survey(key); standing.Due {
			w.pass(key)
		}
		return standing.Ended || standing.Status != string(scout.SlotSending)
	})
	return standing
}

func (w *world) eventually(what string, holds func() bool) {
	w.t.Helper()
	for limit := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			w.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (w *world) deliveries(key scout.SlotKey) []ledger.Delivery {
	w.t.Helper()
	slot, err := w.db.Ledger.Slot(w.ctx, key)
	must(w.t, err)
	mails, err := w.db.Ledger.Deliveries(w.ctx, slot)
	must(w.t, err)
	return mails
}

// wantLedger checks a slot's mails, each written as "c1 sent j1 j2".
func (w *world) wantLedger(key scout.SlotKey, want ...string) {
	w.t.Helper()
	var got []string
	for _, mail := range w.deliveries(key) {
		got = append(got, fmt.Sprint(mail.CandidateID, " ", mail.State, " ", strings.Join(mail.JobIDs, " ")))
		if mail.State != scout.Sent && mail.State != scout.Pending && !mail.Reason.Given() {
			w.t.Errorf("%s is %s for no reason", mail.CandidateID, mail.State)
		}
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("the ledger of %s is\n%q, want\n%q", key, got, want)
	}
}

// wantEnd runs a slot to its end and checks its counts, and that nobody has had two mails.
func (w *world) wantEnd(key scout.SlotKey, want scout.Tally) {
	w.t.Helper()
	if got := w.dispatch(key); !got.Ended || got.Tally != want {
		w.t.Fatalf("the slot is %s (%s) with %s; want %s", got.Status, got.Reason, got.Tally, want)
	}
	for recipient, mails := range w.server.Counts() {
		if mails > 1 {
			w.t.Fatalf("%s has %d mails", recipient, mails)
		}
	}
	if taken := w.server.Total(); taken < want.Sent || taken > want.Sent+want.Unknown {
		w.t.Fatalf("the relay has %d mails, and the ledger says %s", taken, want)
	}
}

func allSent(n int) scout.Tally { return scout.Tally{Planned: n, Sent: n} }

// redrive takes all mail that the ledger has in a state, so Expired includes what was cancelled.
func (w *world) redrive(key scout.SlotKey, state scout.DeliveryState) {
	w.t.Helper()
	states := []scout.DeliveryState{state}
	if state == scout.Expired {
		states = append(states, scout.Cancelled)
	}
	w.redriveOnly(key, "", states...)
}

// redriveOnly redrives one candidate's mail, or with "" everyone's, and admits it as the workflow does.
func (w *world) redriveOnly(key scout.SlotKey, candidateID string, states ...scout.DeliveryState) {
	w.t.Helper()
	_, err := w.db.Ledger.Redrive(w.ctx, operator, key, states, candidateID, time.Now().Add(time.Hour))
	must(w.t, err)
	must(w.t, w.db.Ledger.AdmitRedrive(w.ctx, key, reason.Reason{}))
}

// claim takes mails as a worker would, and says nothing more of them.
func (w *world) claim(key scout.SlotKey, name string, candidates ...scout.CandidateNum) *Claimer {
	w.t.Helper()
	claimer := NewClaimer(w.db, key, name, 0)
	_, err := claimer.Exchange(w.ctx, w.today, nil, candidates)
	must(w.t, err)
	return claimer
}

func (w *world) importHistory(candidate, job string, day scout.Date) {
	w.t.Helper()
	past := []scout.PastMail{{CandidateID: candidate, JobID: job, Day: day}}
	_, _, err := w.db.History.LoadHistory(imports.Write, 1).Add(w.ctx, past)
	must(w.t, err)
}

var operator = audit.Staff{Actor: "operator"}

func (w *world) sql() *sql.DB {
	db, err := sql.Open("mysql", w.dsn)
	must(w.t, err)
	w.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (w *world) exec(query string, args ...any) {
	w.t.Helper()
	db := w.sql()
	defer db.Close()
	_, err := db.ExecContext(w.ctx, query, args...)
	must(w.t, err)
}
