package delivery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/runs"
)

// matchNeglecting stores a run in which the last job is on no shortlist, and suits earlier candidates better.
func (w *world) matchNeglecting(date scout.Date, matched int) *scout.Run {
	run := w.matchWith(date, func(scout.CandidateNum) (jobs []scout.ScoredJob) {
		for i := range len(w.jobs) - 1 {
			jobs = append(jobs, scout.ScoredJob{Job: scout.JobNum(i + 1), Score: scout.Score(900_000 - 10_000*i)})
		}
		return jobs
	})
	audience := scout.Audience{Job: scout.JobNum(len(w.jobs)), Matched: matched}
	for i := range w.candidates {
		scored := scout.ScoredCandidate{Candidate: scout.CandidateNum(i + 1), Score: scout.Score(800_000 - 1000*i)}
		audience.Best = append(audience.Best, scored)
	}
	now := time.Now()
	step := scout.Step{Stage: scout.StageScore, StartedAt: now, EndedAt: now}
	must(w.t, w.db.Runs.FinishScore(w.ctx, run.ID, step, runs.Scored{Audiences: []scout.Audience{audience}}))
	return run
}

func TestANeglectedJobGoesOnceToItsBestWhoMayHaveIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 5, 7, nil)
	w.slots.SpreadExposure, w.jobs[3].CompanyID, w.candidates[6].Email = true, "co5", address(5)
	w.put()
	w.importHistory("c7", "j5", w.today-30)
	run := w.matchNeglecting(w.today, 10)
	w.candidates[0].BlockedCompanies, w.candidates[1].ConsentedAt = []string{"co5"}, time.Time{}
	w.put()
	w.importHistory("c3", "j5", w.today-7)
	w.importHistory("c4", "j4", w.today-1)

	morning := w.plan(run, "morning")
	w.dispatch(morning)
	w.wantLedger(morning,
		"c1 sent j1 j2", "c2 suppressed j1 j2", "c3 sent j1 j2", "c4 sent j1 j2", "c5 sent j1 j2", "c6 sent j1 j5")
	var marked string
	const query = `SELECT GROUP_CONCAT(candidate, ' ', HEX(LEFT(spread, 4))) FROM deliveries WHERE spread <> ''`
	must(t, w.sql().QueryRow(query).Scan(&marked))
	if marked != "6 00000005" {
		t.Errorf("the ledger marks %q as spread", marked)
	}
}

func TestWorkThatDoesNotSuitIsNoFillerSpareOrSpreadJob(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4, 3, nil)
	w.slots.SpreadExposure, w.slots.MinFit = true, scout.FairFit
	fits := [][]scout.Fit{{50, 49, 1}, {49, 1, 1}, {0, 0, 0}}
	run := w.matchWith(w.today, func(num scout.CandidateNum) (jobs []scout.ScoredJob) {
		for i, fit := range fits[num-1] {
			jobs = append(jobs, scout.ScoredJob{Job: scout.JobNum(i + 1), Score: 500_000, Fit: fit})
		}
		return jobs
	})
	best := []scout.ScoredCandidate{{Candidate: 1, Score: 500_000, Fit: 49}}
	neglected := runs.Scored{Audiences: []scout.Audience{{Job: 4, Matched: 10, Best: best}}}
	step := scout.Step{Stage: scout.StageScore, StartedAt: time.Now(), EndedAt: time.Now()}
	must(t, w.db.Runs.FinishScore(w.ctx, run.ID, step, neglected))
	onlyMail := func() *scout.PlannedMail {
		plan, err := w.slots.Plan(w.ctx, run, run.Date)
		must(t, err)
		require.Len(t, plan.Mails, 1)
		return plan.Mails[0]
	}
	mail := onlyMail()
	require.Len(t, mail.Jobs, 1)
	require.Empty(t, mail.Spares)
	forecast, err := w.slots.Forecast(w.ctx, run, run.Date, 2, 3)
	must(t, err)
	require.Equal(t, reason.LowFit, forecast.Decisions[2].About(1).Code)
	require.Equal(t, reason.TooLittleKnown, forecast.Decisions[3].About(1).Code)

	// This is how a run from before fits is stored.
	w.exec(`UPDATE audiences SET fits = NULL`)
	require.Len(t, onlyMail().Spread, 1)
	w.exec(`UPDATE shortlists SET fits = NULL WHERE candidate = 1`)
	require.Len(t, onlyMail().Spares, 1)
}

func TestExposureIsSpreadOnlyWhereItIsDue(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 3, 2, nil)
	w.slots.SpreadExposure = true
	want := func(why string, run *scout.Run, second scout.JobNum) {
		t.Helper()
		plan, err := w.slots.Plan(w.ctx, run, run.Date)
		must(t, err)
		if jobs := plan.Mails[0].Jobs; len(jobs) != 2 || jobs[1].Job != second {
			t.Errorf("%s: the mail holds %v, want job %d second", why, jobs, second)
		}
	}
	first := w.matchNeglecting(w.today, 1)
	want("a new job with a small audience waits", first, 2)
	w.plan(first, "morning")
	want("it still waits", w.matchNeglecting(w.today+2, 1), 2)
	overdue := w.matchNeglecting(w.today+3, 1)
	want("it has waited enough", overdue, 3)

	w.slots.MinScore = 800_001
	want("it is under the minimum", overdue, 2)
	w.slots.MinScore, w.slots.SpreadExposure = 0, false
	want("spreading is off", overdue, 2)
	w.slots.SpreadExposure = true
	w.exec(`INSERT INTO job_mails VALUES (?, 3, 1)`, (w.today - 3).String())
	want("it was mailed six days ago", overdue, 2)
	later := w.matchNeglecting(w.today+4, 1)
	want("it was mailed a week ago", later, 3)
	w.candidates = append(w.candidates, scout.Candidate{ID: "other", Email: address(3)})
	w.put()
	w.importHistory("other", "j3", w.today)
	want("the old batch has mailed it", later, 2)
}

func TestDeparture(t *testing.T) {
	run := func(jobs int, pairs int64) *scout.Run { return &scout.Run{Jobs: jobs, Candidates: 1000, Pairs: pairs} }
	usual := []*scout.Run{run(100, 1000), run(100, 90_000), run(100, 1100), run(100, 0)}
	for _, test := range []struct {
		run    *scout.Run
		recent []*scout.Run
		held   bool
	}{
		{run(100, 900), usual, false},
		{run(1000, 10_000), usual, false},
		{run(100, 400), usual, true},
		{run(100, 0), usual, true},
		{run(100, 3000), usual, true},
		{run(100, 0), nil, false},
		{run(2, 1), usual, false},
		{run(0, 0), usual, false},
	} {
		if reason := departure(test.run, test.recent, 2); reason.Given() != test.held {
			t.Errorf("%d pairs of %d jobs: %q", test.run.Pairs, test.run.Jobs, reason)
		}
	}
}
