package sample

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/results"
)

// PastDays is how many days of results InventPast makes up.
const PastDays = 14

const (
	// pastPeople keeps a large demo as quick as a small one.
	pastPeople = 2000
	// The invented experiment tries longer mails on half of the people.
	controlJobs, treatmentJobs = 3, 5
)

// InventPast makes up results for the days before the published run, and an experiment on those days. It stores only
// totals, marked as invented. No person gets a history or an outcome, so pacing, cooldowns, quotas and learning are
// as they were.
func InventPast(ctx context.Context, db *store.Store, zone *time.Location) error {
	run, err := db.Runs.CurrentRun(ctx)
	if err != nil {
		return err
	}
	people := make([]scout.CandidateNum, min(run.Candidates, pastPeople))
	for i := range people {
		people[i] = scout.CandidateNum(i + 1)
	}
	shortlists, err := db.Runs.Shortlists(ctx, run.ID, people)
	if err != nil {
		return err
	}
	e := scout.Experiment{
		Split:    scout.Split{Name: "invented-longer-mail", Share: scout.Everyone / 2},
		Settings: []string{fmt.Sprint("jobs_per_mail=", treatmentJobs)}, Measure: scout.Apply,
		StartedAt: (run.Date - PastDays).Start(zone), StoppedAt: run.Date.Start(zone),
	}
	var mails []results.InventedMail
	sums := experiments.Sums{Slots: PastDays}
	for _, person := range people {
		id := fmt.Sprint(person)
		arm := e.ArmOf(id)
		own := inventMails(randomFor(id), arm, shortlists[person], run.Date)
		mails = append(mails, own...)
		sums.AddPerson(arm, len(own), countOutcomes(own))
	}
	if err := db.Results.AddInvented(ctx, mails); err != nil {
		return err
	}
	return db.Experiments.AddInvented(ctx, e, sums)
}

// inventMails deals out the jobs that suit one person over the days before today.
func inventMails(
	r *rand.Rand, arm scout.Arm, shortlist []scout.ScoredJob, today scout.Date,
) (mails []results.InventedMail) {
	jobs := slices.DeleteFunc(shortlist, func(job scout.ScoredJob) bool { return job.Fit < scout.FairFit })
	length := controlJobs
	if arm == scout.Treatment {
		length = treatmentJobs
	}
	day := today - PastDays + scout.Date(r.IntN(PastDays))
	for mailed := range slices.Chunk(jobs, length) {
		mails = append(mails, results.InventedMail{Day: day, Arm: arm, Jobs: mailed, Outcomes: answer(r, mailed)})
		if day += scout.Date(2 + r.IntN(5)); day >= today {
			break
		}
	}
	return mails
}

// answer invents what someone did about a mail. People click more on a job that scores well and comes first.
func answer(r *rand.Rand, jobs []scout.ScoredJob) (outcomes []results.InventedOutcome) {
	for place, job := range jobs {
		quality := job.Score.Float() / scout.MaxScore.Float()
		chance := quality * quality / float64(2+place)
		for _, kind := range []scout.ResponseKind{scout.Click, scout.Reply, scout.Apply} {
			if r.Float64() >= chance {
				break
			}
			outcomes = append(outcomes, results.InventedOutcome{Kind: kind, Job: job.Job})
			chance = 0.4
		}
	}
	if len(outcomes) == 0 && oneIn(r, 150) {
		return []results.InventedOutcome{{Kind: scout.ResponseKind(scout.Unsubscribe)}}
	}
	return outcomes
}

func countOutcomes(mails []results.InventedMail) map[scout.ResponseKind]int {
	counts := map[scout.ResponseKind]int{}
	for _, mail := range mails {
		for _, outcome := range mail.Outcomes {
			counts[outcome.Kind]++
		}
	}
	return counts
}
