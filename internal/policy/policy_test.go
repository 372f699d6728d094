package policy

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/match"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

const today scout.Date = 20_000

var now = time.Date(2026, 4, 1, 9, 0, 0, 0, time.UTC)

// world is a recipient who may be sent every job. Job n has the id jn and the employer cn.
type world struct {
	*Facts
	r         *Recipient
	candidate *scout.CandidateVersion
}

func newWorld(t *testing.T, jobs int) *world {
	t.Helper()
	recheck, err := match.NewRecheck(&scout.Run{Revision: 1, Date: today})
	require.NoError(t, err)
	w := &world{candidate: &scout.CandidateVersion{Num: 1, Revision: 1}}
	w.candidate.ConsentedAt = now.Add(-time.Hour)
	box := &scout.Mailbox{Members: []scout.CandidateNum{1}, Current: []*scout.CandidateVersion{w.candidate}}
	w.r = &Recipient{Mailbox: box, Num: 1, Address: "a@mail.example"}
	w.Facts = &Facts{
		Now: now, Today: today, JobsPerMail: 2, Recheck: recheck,
		Cooldown: Cooldown{Cooldowns: scout.Cooldowns{PairDays: 30, EmployerDays: 7}, Date: today},
		Rollout:  &scout.Rollout{Share: scout.Everyone, Employers: map[string]scout.EmployerLimit{}},
		Jobs:     map[scout.JobNum]*scout.JobVersion{},
		Usage:    Usage{Jobs: map[scout.JobNum]int{}, EmployerJobs: map[string][]scout.JobNum{}},
	}
	for num := scout.JobNum(1); int(num) <= jobs; num++ {
		job := scout.Job{ID: fmt.Sprint("j", num), CompanyID: fmt.Sprint("c", num)}
		w.Jobs[num] = &scout.JobVersion{Job: job, Num: num, Revision: 1}
	}
	return w
}

func (w *world) optOut(why scout.OptOutReason, at time.Time) {
	w.r.OptOuts = append(w.r.OptOuts, scout.OptOut{Reason: why, At: at})
}

// offers returns the world's jobs, best first.
func (w *world) offers() (offers []scout.ScoredJob) {
	for num := 1; num <= len(w.Jobs); num++ {
		offers = append(offers, scout.ScoredJob{Job: scout.JobNum(num), Score: scout.Score(1000 - num)})
	}
	return offers
}

func TestDecidePerson(t *testing.T) {
	lastYear := now.AddDate(-1, 0, 0)
	for name, test := range map[string]struct {
		change func(*world)
		want   reason.Code
	}{
		"nothing":      {func(*world) {}, ""},
		"removed":      {func(w *world) { w.r.Current = nil }, reason.Removed},
		"forgotten":    {func(w *world) { w.r.Forgotten = append(w.r.Forgotten, w.r.Num) }, reason.AddressForgotten},
		"withdrawn":    {func(w *world) { w.candidate.Status = scout.StatusWithdrawn }, reason.Withdrawn},
		"paused":       {func(w *world) { w.candidate.Status = scout.StatusPaused }, reason.Paused},
		"no consent":   {func(w *world) { w.candidate.ConsentedAt = time.Time{} }, reason.NoConsent},
		"unsubscribed": {func(w *world) { w.optOut(scout.Unsubscribe, now) }, reason.Unsubscribed},
		"held":         {func(w *world) { w.r.Held = true }, reason.OnHold},

		"later consent lifts an unsubscribe": {func(w *world) { w.optOut(scout.Unsubscribe, lastYear) }, ""},
		"later consent lifts no bounce":      {func(w *world) { w.optOut(scout.Bounce, lastYear) }, reason.Bounced},
		"later consent lifts no complaint": {
			func(w *world) { w.optOut(scout.Complaint, lastYear) }, reason.Complained,
		},

		"first mail of the day": {func(w *world) { w.candidate.Frequency = scout.Daily }, ""},
		"second mail of the day": {func(w *world) {
			w.r.Choice.Frequency, w.r.MailedToday = scout.Daily, true
		}, reason.OneADay},

		"off the allowlist": {func(w *world) { w.Rollout.Allowlist = []string{"@staff.example"} }, reason.NotAllowed},
		"on the allowlist":  {func(w *world) { w.Rollout.Allowlist = []string{"@mail.example"} }, ""},
		"outside the share": {func(w *world) { w.Rollout.Share = 0 }, reason.OutsideCohort},
		"off the list":      {func(w *world) { w.Rollout.Listed = true }, reason.OutsideCohort},
		"on the list":       {func(w *world) { w.Rollout.Listed, w.r.InCohortList = true, true }, ""},

		"a refusal is named before the rollout": {
			func(w *world) { w.Rollout.Share, w.r.Held = 0, true }, reason.OnHold,
		},
	} {
		w := newWorld(t, 1)
		test.change(w)
		require.Equal(t, test.want, w.DecidePerson(w.r).Code, name)
	}
}

func TestDecideJob(t *testing.T) {
	underParent := func(w *world) { w.Companies = scout.CompanyTree{"c1": "group"} }
	for name, test := range map[string]struct {
		change func(*world)
		want   reason.Code
	}{
		"nothing":     {func(*world) {}, ""},
		"unknown job": {func(w *world) { delete(w.Jobs, 1) }, reason.JobClosed},
		"closed":      {func(w *world) { w.Jobs[1].Closed = true }, reason.JobClosed},
		"deadline":    {func(w *world) { w.Jobs[1].ClosesAt = now.Add(-time.Second) }, reason.JobClosed},
		"excluded":    {func(w *world) { w.r.ExcludedJobs = []string{"j1"} }, reason.Blocked},
		"blocked":     {func(w *world) { w.r.BlockedCompanies = []string{"c1"} }, reason.Blocked},
		"low score":   {func(w *world) { w.MinScore = 501 }, reason.LowScore},
		"low fit":     {func(w *world) { w.MinFit = 61 }, reason.LowFit},
		"least fit":   {func(w *world) { w.MinFit = 60 }, ""},
		"boosted":     {func(w *world) { w.MinScore, w.Jobs[1].Boost = 500, scout.Some(1.0) }, reason.LowScore},
		"least score": {func(w *world) { w.MinScore = 500 }, ""},
		"mailed":      {func(w *world) { w.r.Past = []PastMail{{1, today - 29}} }, reason.PairCooldown},

		"parent blocked": {
			func(w *world) { underParent(w); w.r.BlockedCompanies = []string{"group"} }, reason.Blocked,
		},
		"parent stopped": {
			func(w *world) { underParent(w); w.Rollout.Employers["group"] = scout.EmployerLimit{Stopped: true} },
			reason.EmployerStopped,
		},
		"a condition that was added since the run": {
			func(w *world) { w.Jobs[1].Revision, w.Jobs[1].Scout.Skills = 2, []string{"Go"} }, reason.NoLongerEligible,
		},
		"an edit that changes no condition": {func(w *world) { w.Jobs[1].Revision = 2 }, ""},
	} {
		w := newWorld(t, 1)
		test.change(w)
		require.Equal(t, test.want, w.DecideJob(w.r, scout.ScoredJob{Job: 1, Score: 500, Fit: 60}).Code, name)
	}
}

func TestASpareTakesThePlaceOfAJobThatMayNotGo(t *testing.T) {
	w := newWorld(t, 6)
	w.Jobs[1].DailyQuota, w.Usage.Jobs[1] = scout.Some(3), 3
	w.Jobs[3].CompanyID = "c2"
	w.Rollout.Employers["c4"] = dailyLimit(1)
	w.Usage.EmployerJobs["c4"], w.Usage.Jobs[40] = []scout.JobNum{4, 40}, 1
	offers := w.offers()

	require.Equal(t, Mail{
		Jobs: []scout.ScoredJob{offers[1], offers[4]},
		Dropped: []JobDecision{
			{1, reason.Reason{Code: reason.JobQuota, Limit: 3}},
			{3, reason.Of(reason.SameEmployer)},
			{4, reason.Reason{Code: reason.EmployerQuota, Limit: 1}},
		},
	}, w.DecideMail(w.r, offers))
}

func TestAJobThatMayHaveArrivedKeepsItsPlaceInTheEmployersQuota(t *testing.T) {
	w := newWorld(t, 2)
	offers := w.offers()
	w.Jobs[2].CompanyID, w.Usage.EmployerJobs["c1"] = "c1", []scout.JobNum{1, 2}
	w.Rollout.Employers["c1"] = dailyLimit(1)
	w.r.Doubted = offers[:1]
	require.Equal(t, offers[:1], w.DecideMail(w.r, offers).Jobs, "the same job may go again")

	w.Jobs[1].Closed = true
	require.Empty(t, w.DecideMail(w.r, offers).Jobs)
	w.Rollout.Employers["c1"] = dailyLimit(2)
	require.Equal(t, offers[1:], w.DecideMail(w.r, offers).Jobs)
}

func TestARuleThatAPairNoLongerPassesIsNamed(t *testing.T) {
	w := newWorld(t, 1)
	w.Jobs[1].Revision, w.Jobs[1].Scout.Skills = 2, []string{"Go"}
	want := reason.Reason{Code: reason.NoLongerEligible, Name: "scout_skills"}
	require.Equal(t, want, w.DecideJob(w.r, w.offers()[0]))
}

func TestASuppressedMailSaysWhy(t *testing.T) {
	w := newWorld(t, 1)
	w.Jobs[1].Closed = true
	want := reason.Of(reason.NoJobLeft).Because(reason.Of(reason.JobClosed))
	require.Equal(t, want, w.DecideMail(w.r, w.offers()).Suppressed)

	w.Rollout.DailyCap, w.Usage.Mails = scout.Some(5), 5
	require.Equal(t, Mail{Suppressed: reason.Reason{Code: reason.DailyCap, Limit: 5}}, w.DecideMail(w.r, w.offers()))

	w.r.Held = true
	require.Equal(t, Mail{Suppressed: reason.Of(reason.OnHold)}, w.DecideMail(w.r, w.offers()))
}

func TestNoSeriesOfMailsPassesALimit(t *testing.T) {
	for seed := range uint64(200) {
		random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t, 8)
		w.Rollout.DailyCap = scout.Some(random.IntN(12))
		for num := scout.JobNum(1); num <= 8; num++ {
			company := fmt.Sprint("c", random.IntN(4))
			w.Jobs[num].CompanyID, w.Jobs[num].DailyQuota = company, scout.Some(random.IntN(4))
			w.Rollout.Employers[company] = dailyLimit(random.IntN(6))
			w.Usage.EmployerJobs[company] = append(w.Usage.EmployerJobs[company], num)
		}
		byEmployer := map[string]int{}
		for range 20 {
			jobs := w.DecideMail(w.r, w.offers()).Jobs
			w.Usage.Add(jobs, 1)
			require.LessOrEqual(t, len(jobs), w.JobsPerMail)
			if len(jobs) == 2 {
				require.NotEqual(t, w.Jobs[jobs[0].Job].CompanyID, w.Jobs[jobs[1].Job].CompanyID)
			}
			for _, job := range jobs {
				byEmployer[w.Jobs[job.Job].CompanyID]++
			}
		}
		require.LessOrEqual(t, w.Usage.Mails, w.Rollout.DailyCap.V)
		for num, job := range w.Jobs {
			employerQuota := w.Rollout.Employers[job.CompanyID].DailyQuota.V
			require.LessOrEqual(t, w.Usage.Jobs[num], job.DailyQuota.V)
			require.LessOrEqual(t, byEmployer[job.CompanyID], employerQuota)
			// Twenty mails are enough to reach some limit of every job.
			full := w.Usage.Jobs[num] == job.DailyQuota.V || byEmployer[job.CompanyID] == employerQuota
			require.True(t, full || w.Usage.Mails == w.Rollout.DailyCap.V, "seed %d, job %d", seed, num)
		}
	}
}
