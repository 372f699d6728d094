package delivery

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/consent"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/retention"
)

// testSplit puts some of the first dozen addresses in each arm.
var testSplit = scout.Split{Name: "test", Share: scout.Everyone / 2}

func TestExperiments(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for name, check := range map[string]func(*testing.T, *world){
		"a slot keeps its arms after a stop":        slotKeepsItsArms,
		"an arm has its own pacing":                 armHasItsOwnPacing,
		"other weights wait for a run with them":    weightsWaitForTheirRun,
		"a hold-out is counted, and outlives prune": holdOutIsCounted,
		"a trial has its own participants":          trialHasItsOwnParticipants,
	} {
		t.Run(name, func(t *testing.T) {
			w := db.world(t, 8, 12, nil)
			for _, table := range []string{"outcomes", "experiments", "experiment_slots", "participants"} {
				w.exec(`DELETE FROM ` + table)
			}
			require.NotEmpty(t, w.inArm(scout.Control))
			require.NotEmpty(t, w.inArm(scout.Treatment))
			check(t, w)
		})
	}
}

func (w *world) inArm(arm scout.Arm) (nums []scout.CandidateNum) {
	for i, c := range w.candidates {
		if testSplit.ArmOf(c.Email) == arm {
			nums = append(nums, scout.CandidateNum(i+1))
		}
	}
	return nums
}

func (w *world) startExperiment(changes scout.Changes) {
	w.t.Helper()
	must(w.t, w.db.Experiments.Start(w.ctx, operator, scout.Experiment{Split: testSplit, Changes: changes}))
}

func (w *world) sums() *experiments.Sums {
	w.t.Helper()
	must(w.t, w.db.Results.Update(w.ctx))
	e, err := w.db.Experiments.Named(w.ctx, testSplit.Name)
	must(w.t, err)
	sums, err := w.db.Experiments.Sums(w.ctx, e)
	must(w.t, err)
	return sums
}

// sentTo lists those to whom a slot has sent a mail.
func (w *world) sentTo(key scout.SlotKey) (nums []scout.CandidateNum) {
	w.dispatch(key)
	for _, mail := range w.deliveries(key) {
		if mail.State == scout.Sent {
			nums = append(nums, mail.Candidate)
		}
	}
	slices.Sort(nums)
	return nums
}

func slotKeepsItsArms(t *testing.T, w *world) {
	templates := scout.Templates{"en.tmpl": `{{define "subject"}}Treated{{end}}`}
	w.startExperiment(scout.Changes{JobsPerMail: 4, MinFit: new(scout.GoodFit), Templates: &templates})
	w.jobs[7].DailyQuota = scout.Some(3)
	run := w.matchWith(w.today, func(scout.CandidateNum) []scout.ScoredJob {
		jobs := []scout.ScoredJob{{Job: 1, Score: 99, Fit: scout.FairFit}}
		for job := scout.JobNum(8); job > 1; job-- {
			jobs = append(jobs, scout.ScoredJob{Job: job, Score: scout.Score(job), Fit: scout.GoodFit})
		}
		return jobs
	})
	key := w.plan(run, "morning")
	must(t, w.db.Experiments.Stop(w.ctx, operator, testSplit.Name))
	w.wantEnd(key, allSent(12))

	scarce := 0
	for _, mail := range w.deliveries(key) {
		treated := testSplit.ArmOf(address(int(mail.Candidate))) == scout.Treatment
		require.Len(t, mail.Jobs, map[bool]int{false: 2, true: 4}[treated])
		require.Equal(t, !treated, scout.HasJob(mail.Jobs, 1))
		if scout.HasJob(mail.Jobs, 8) {
			scarce++
		}
	}
	require.Equal(t, 3, scarce, "the arms share one quota")
	require.Len(t, w.server.Messages(), 12)
	for _, m := range w.server.Messages() {
		require.Equal(t, testSplit.ArmOf(m.To) == scout.Treatment, bytes.Contains(m.Data, []byte("Subject: Treated")))
	}
	next, err := w.slots.Plan(w.ctx, run, w.today)
	must(t, err)
	require.Nil(t, next.Experiment)
	require.Equal(t, scout.NoArm, next.Mails[0].Arm)
}

func armHasItsOwnPacing(t *testing.T, w *world) {
	w.slots.Pacing = scout.PacingAdaptive
	w.startExperiment(scout.Changes{Pacing: scout.PacingOff})
	run := w.match(w.today)
	require.Len(t, w.sentTo(w.plan(run, "morning")), 12)
	require.Equal(t, w.inArm(scout.Treatment), w.sentTo(w.plan(run, "noon")))
}

func weightsWaitForTheirRun(t *testing.T, w *world) {
	wantRematch := func(run *scout.Run, want bool) {
		input, err := w.db.Runs.InputRevision(w.ctx)
		must(t, err)
		require.Equal(t, want, run.Revision < input)
	}
	before := w.match(w.today)
	scoring := scout.Scoring{Weights: scout.Weights{Salary: 1}}
	w.startExperiment(scout.Changes{Scoring: &scoring})
	wantRematch(before, true)
	plan, err := w.slots.Plan(w.ctx, before, w.today)
	must(t, err)
	require.Nil(t, plan.Experiment)

	during := w.match(w.today)
	require.Equal(t, scoring, during.Settings.Scoring(scout.Treatment))
	w.startExperiment(scout.Changes{Scoring: &scoring})
	wantRematch(during, false)
	plan, err = w.slots.Plan(w.ctx, during, w.today)
	must(t, err)
	require.Len(t, plan.Experiment.Participants, 12)
	second := scout.Experiment{Split: scout.Split{Name: "second", Share: 1}}
	require.ErrorContains(t, w.db.Experiments.Start(w.ctx, operator, second), "only one can run")

	must(t, w.db.Experiments.Stop(w.ctx, operator, testSplit.Name))
	wantRematch(during, true)
	require.Nil(t, w.match(w.today).Settings.Treatment)
	again := scout.Experiment{Split: testSplit}
	require.ErrorContains(t, w.db.Experiments.Start(w.ctx, operator, again), "another name")
}

func holdOutIsCounted(t *testing.T, w *world) {
	control, held := w.inArm(scout.Control), w.inArm(scout.Treatment)
	w.candidates[held[1]-1].Email = address(int(held[0]))
	w.startExperiment(scout.Changes{HoldOut: true})
	run := w.match(w.today)
	morning := w.plan(run, "morning")
	require.Equal(t, control, w.sentTo(morning))
	decided, err := w.db.Ledger.Decisions(w.ctx, morning, held[:1])
	must(t, err)
	require.Equal(t, reason.HeldOut, decided[held[0]].Person.Code)

	w.respond(control[0], 5, scout.Click, w.today-1)
	w.respond(control[0], 1, scout.Click, w.today)
	w.respond(control[0], 1, scout.Click, w.today+1)
	w.respond(held[0], 7, scout.Apply, w.today)
	w.respond(held[1], 8, scout.Apply, w.today)
	must(t, w.db.Consent.Unsubscribe(w.ctx, scout.Subject{Address: address(int(control[0]))}, consent.FromPage))
	// The report must keep the clicks that it reads, however few days of mail are kept.
	prune := func() {
		_, err := w.db.Retention.Prune(w.ctx, w.today+5, retention.Limits{Runs: 1}, func(int) {})
		must(t, err)
	}
	must(t, w.db.Experiments.Stop(w.ctx, operator, testSplit.Name))
	require.Len(t, w.sentTo(w.plan(run, "noon")), 10)
	w.respond(control[1], 3, scout.Click, w.today)
	w.respond(control[1], 8, scout.Reply, w.today+30)
	want := &experiments.Sums{Slots: 1}
	want.Control = experiments.ArmSums{People: len(control), Mails: len(control)}
	once := experiments.Sum{People: 1, Total: 1, Squares: 1}
	want.Control.Outcomes = map[scout.ResponseKind]experiments.Sum{scout.Click: once, "unsubscribe": once}
	want.Treatment = experiments.ArmSums{People: len(held) - 1}
	want.Treatment.Outcomes = map[scout.ResponseKind]experiments.Sum{scout.Apply: {People: 1, Total: 2, Squares: 4}}
	require.Equal(t, want, w.sums())

	prune()
	require.Equal(t, want, w.sums())
	w.exec(`UPDATE experiments SET stopped_at = stopped_at - INTERVAL 15 DAY`)
	w.exec(`UPDATE participants SET first_day = first_day - INTERVAL 15 DAY`)
	w.exec(`UPDATE outcomes SET day = day - INTERVAL 15 DAY`)
	prune()
	want.Final = true
	require.Equal(t, want, w.sums())
	left, err := w.db.Experiments.OfCandidate(w.ctx, control[0])
	must(t, err)
	require.Empty(t, left)
	w.exec(`UPDATE installation SET first_date = DEFAULT`)
}

func trialHasItsOwnParticipants(t *testing.T, w *world) {
	w.startExperiment(scout.Changes{JobsPerMail: 1})
	must(t, w.db.Ledger.SetShadow(w.ctx, operator, true))
	day, treated := w.today-200, w.inArm(scout.Treatment)
	run := w.match(day)
	must(t, w.slots.Shadow(w.ctx, run.Shadow, scout.SlotKey{Date: day, Name: "morning"}, run.ID))
	w.respond(treated[0], 1, scout.Reply, day+1)
	sums := w.sums()
	require.True(t, sums.Shadow)
	require.Equal(t, len(treated), sums.Treatment.People)
	require.Equal(t, 1, sums.Treatment.Outcomes[scout.Reply].Total)

	must(t, w.db.Experiments.Stop(w.ctx, operator, testSplit.Name))
	must(t, w.slots.Shadow(w.ctx, run.Shadow, scout.SlotKey{Date: day + 1, Name: "morning"}, run.ID))
	w.respond(treated[0], 2, scout.Reply, day+1)
	require.Equal(t, sums, w.sums())

	must(t, w.db.Experiments.Start(w.ctx, operator, scout.Experiment{Split: scout.Split{Name: "own", Share: 1}}))
	must(t, w.db.Ledger.SetShadow(w.ctx, operator, false))
	require.Zero(t, w.sums().Treatment.People)
	running, err := w.db.Experiments.Running(w.ctx)
	must(t, err)
	require.Nil(t, running)
}
