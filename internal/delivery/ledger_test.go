package delivery

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"scoutmail/internal/relay/relaytest"
	"scoutmail/internal/scout"
	"scoutmail/internal/testbed"
)

func TestLostCommitsNeitherLoseNorDoubleMail(t *testing.T) {
	t.Parallel()
	var tried attempts
	w := newWorld(t, 2, 60, at(relaytest.Rcpt, func(recipient string) relaytest.Action {
		if strings.Contains(recipient, "7") && tried.add(recipient) == 1 {
			return relaytest.Action{Reply: "451 Later"}
		}
		return relaytest.Action{}
	}))
	w.jobs[0].DailyQuota = scout.Some(60)
	key := w.morning()
	var commits, cuts atomic.Int32
	direct := w.db
	w.db = w.open(testbed.Tap(t, w.dsn, func(statement []byte) (pass, cut bool) {
		if string(statement) != "COMMIT" {
			return true, false
		}
		// Of five commits, two lose their reply and one never arrives.
		n := commits.Add(1) % 5
		if n < 3 {
			cuts.Add(1)
		}
		return n != 2, n < 3
	}))
	w.wantEnd(key, allSent(60))
	w.db = direct
	for _, mail := range w.deliveries(key) {
		if len(mail.Jobs) != 2 {
			t.Errorf("%s lost a job to a claim that was counted twice", mail.CandidateID)
		}
	}
	if cuts.Load() < 10 {
		t.Fatalf("only %d commits were cut", cuts.Load())
	}
}

func TestALedgerFromBeforeMailedOnCountsByItsSlotsDate(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, 1, nil)
	run := w.match(w.today)
	w.sendOn(w.today-100, w.plan(w.match(w.today-89), "morning"))
	w.exec(`ALTER TABLE deliveries DROP COLUMN mailed_on`)
	// The second time is as after an interruption.
	for range 2 {
		w.exec(`DELETE FROM goose_db_version WHERE version_id >= 7`)
		must(t, w.db.Migrate(w.ctx))
	}
	w.wantLedger(w.plan(run, "morning"))
}

func TestTwoPlannersLeaveOnePlan(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, 4500, nil)
	run := w.match(w.today)
	key := scout.SlotKey{Date: w.today, Name: "morning"}
	_, err := w.slots.Open(w.ctx, key, run.FrozenAt)
	must(t, err)
	var planners sync.WaitGroup
	for range 3 {
		// All but the latest attempt may fail.
		planners.Go(func() { _ = w.slots.Write(w.ctx, key, run.ID) })
	}
	planners.Wait()
	if got := w.survey(key).Tally; got != (scout.Tally{Planned: 4500, Pending: 4500}) {
		t.Fatal(got)
	}
}

// TestTheLedgersInvariants runs slots of several days at once, with two workers each, against a relay that does
// anything, while senders die and failures are redriven.
func TestTheLedgersInvariants(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, outcomes := rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
			faults := []relaytest.Action{
				{Reply: "451 Later"}, {Reply: "552 5.2.2 Full"}, {Drop: true}, {Drop: true, Take: true},
			}
			var mu sync.Mutex
			w := db.world(t, 30, 40, at(relaytest.EndOfData, func(string) relaytest.Action {
				mu.Lock()
				defer mu.Unlock()
				return append(faults, make([]relaytest.Action, 12)...)[outcomes.IntN(16)]
			}))
			for i := range w.jobs {
				w.jobs[i].CompanyID = fmt.Sprint("co", random.IntN(15))
				w.jobs[i].DailyQuota = scout.Opt[int]{V: random.IntN(8), Valid: i%2 == 0}
			}
			for i := range w.candidates {
				c := &w.candidates[i]
				c.Email = fmt.Sprintf("p%d@d%d.example", i%33, i%33%4)
				c.BlockedCompanies = []string{fmt.Sprint("co", random.IntN(15))}
			}
			var keys []scout.SlotKey
			for _, day := range []scout.Date{-100, 0, 100} {
				run := w.match(w.today + day)
				keys = append(keys, w.plan(run, "morning"), w.plan(run, "evening"))
			}
			for range 3 {
				var waits []func() Report
				for _, i := range random.Perm(len(keys))[:3] {
					w.claim(keys[i], "dead", random.Uint32N(40)+1)
					for range 2 {
						waits = append(waits, w.start(w.ctx, Order{Slot: keys[i], Claim: fmt.Sprint(random.Uint64())}))
					}
				}
				must(t, w.db.Ledger.FoldLedger(w.ctx))
				for _, wait := range waits {
					wait()
				}
				w.redrive(keys[random.IntN(len(keys))], scout.Failed)
			}
			for _, key := range keys {
				w.dispatch(key)
			}
			w.checkInvariants(keys)
		})
	}
}

func (w *world) checkInvariants(keys []scout.SlotKey) {
	type use struct {
		day     scout.Date
		address string
		job     scout.JobNum
	}
	var uses []use
	received, perJob, sent := map[string]int{}, map[use]int{}, 0
	for _, message := range w.server.Messages() {
		parsed, err := mail.ReadMessage(bytes.NewReader(message.Data))
		must(w.t, err)
		received[strings.Trim(parsed.Header.Get("Message-ID"), "<>")]++
	}
	for _, key := range keys {
		slot, err := w.db.Ledger.Slot(w.ctx, key)
		must(w.t, err)
		for _, m := range w.deliveries(key) {
			copies := received[slot.MessageID(m.Candidate, "jobs.example")]
			contradicted := m.State != scout.Unknown && (copies == 1) != (m.State == scout.Sent)
			if m.State == scout.Pending || copies > 1 || contradicted {
				w.t.Errorf("%s of %s is %s, and the relay has %d", m.CandidateID, key, m.State, copies)
			}
			if m.State == scout.Sent || m.State == scout.Unknown {
				sent++
				for _, job := range m.Jobs {
					uses = append(uses, use{key.Date, w.candidates[m.Candidate-1].Email, job.Job})
					perJob[use{day: key.Date, job: job.Job}]++
				}
			}
		}
	}
	for i, a := range uses {
		job := w.jobs[a.job-1]
		if job.DailyQuota.Valid && perJob[use{day: a.day, job: a.job}] > job.DailyQuota.V {
			w.t.Errorf("%s is over its quota on %s", job.ID, a.day)
		}
		blocksJob := func(c scout.Candidate) bool {
			return c.Email == a.address && c.BlockedCompanies[0] == job.CompanyID
		}
		if slices.ContainsFunc(w.candidates, blocksJob) {
			w.t.Errorf("%s reached %s, who blocks it", job.ID, a.address)
		}
		for _, b := range uses[:i] {
			// Whatever their dates, all the slots went today.
			if a.address == b.address && w.jobs[b.job-1].CompanyID == job.CompanyID {
				w.t.Errorf("%+v is within the cooldown of %+v", a, b)
			}
		}
	}
	var counted int
	must(w.t, w.sql().QueryRow(`SELECT SUM(mails) FROM job_mails`).Scan(&counted))
	must(w.t, w.db.Ledger.FoldLedger(w.ctx))
	revision, err := w.db.Revision(w.ctx)
	must(w.t, err)
	if folded := len(w.history(revision)); sent < 50 || counted != len(uses) || folded != len(uses) {
		w.t.Errorf("%d mails hold %d pairs; quotas count %d and history %d", sent, len(uses), counted, folded)
	}
}

// TestSendingScansNoLargeTable explains every statement that sending and surveying really make.
func TestSendingScansNoLargeTable(t *testing.T) {
	t.Parallel()
	const size = 3000
	w := newWorld(t, size, size, nil)
	for i := range w.jobs {
		w.jobs[i].DailyQuota = scout.Some(100)
	}
	run := w.matchWith(w.today, func(candidate scout.CandidateNum) (jobs []scout.ScoredJob) {
		for i := range scout.JobNum(4) {
			jobs = append(jobs, scout.ScoredJob{Job: (candidate+i)%size + 1, Score: scout.Score(10 - i)})
		}
		return jobs
	})
	morning, evening := w.plan(run, "morning"), w.plan(run, "evening")
	for _, name := range []string{"a", "b", "c", "d"} {
		w.plan(run, name)
	}
	w.exec(`INSERT INTO optouts (candidate_id, address, reason, at, source, revision)
		SELECT CONCAT('x', id), CONCAT('x', address), 'bounce', NOW(), '', 1 FROM candidates`)
	w.exec(`INSERT INTO exclusions (candidate_id, address, job_id, company_id, reason, at, source, revision)
		SELECT id, '', 'x', '', '', NOW(), '', 1 FROM candidates`)
	w.exec(`INSERT INTO job_mails SELECT ?, num, 1 FROM jobs`, w.today.String())
	w.exec(`ANALYZE TABLE deliveries, optouts, exclusions, job_mails,
		candidates, candidate_versions, jobs, job_versions`)
	w.claim(morning, "earlier", 1, 2, 3)

	var statements []string
	var mu sync.Mutex
	w.db = w.open(testbed.Tap(t, w.dsn, func(statement []byte) (pass, cut bool) {
		mu.Lock()
		defer mu.Unlock()
		if bytes.HasPrefix(statement, []byte("SELECT")) || bytes.HasPrefix(statement, []byte("UPDATE")) {
			statements = append(statements, string(statement))
		}
		return true, false
	}))
	sent := []Settlement{{Candidate: 1, State: scout.Sent}}
	_, err := w.claim(evening, "explained", 1, 2, 3, 4).Exchange(w.ctx, w.today, sent, nil)
	must(t, err)
	perClaim := len(statements)
	w.slots.Store = w.db
	w.survey(evening)
	for i, statement := range statements {
		// A claim may read only its own rows, and a survey only its own slot's.
		limit := 50
		if i >= perClaim {
			limit = 2 * size
		}
		for _, access := range testbed.Explain(t, w.dsn, statement) {
			if access.Rows > limit {
				t.Errorf("%d rows of %s for %s", access.Rows, access.Table, statement)
			}
		}
	}
	if perClaim < 15 {
		t.Fatalf("only %d statements were seen", perClaim)
	}
}
