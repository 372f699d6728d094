package policy

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// paced is a world with adaptive pacing. Its candidate consented years ago, and has a full shortlist: good jobs
// but for the last.
type paced struct {
	*world
	left     []scout.ScoredJob
	mailings []scout.Mailing
}

const shortlistSize = 20

func newPaced(t *testing.T) *paced {
	p := &paced{world: newWorld(t, shortlistSize)}
	p.Pacing, p.Zone, p.Date, p.ShortlistSize = scout.PacingAdaptive, time.UTC, today, shortlistSize
	p.candidate.ConsentedAt = daysAgo(2000)
	p.r.Activity = &Activity{Mailings: func(yield func(scout.Mailing) bool) { slices.Values(p.mailings)(yield) }}
	for _, offer := range p.offers() {
		p.left = append(p.left, scout.ScoredJob{Job: offer.Job, Fit: scout.GoodFit})
	}
	p.left[shortlistSize-1].Fit = scout.FairFit
	return p
}

func (p *paced) onlyGoodJobs() *paced {
	p.left[shortlistSize-1].Fit = scout.GoodFit
	return p
}

func daysAgo(days int) time.Time { return (today - scout.Date(days)).Start(time.UTC) }

func (p *paced) seen(days int) *paced {
	p.candidate.LastActiveAt = daysAgo(days)
	return p
}

// mailed adds a mail on each of some days, up to today.
func (p *paced) mailed(days int) *paced {
	for ago := range scout.Date(days) {
		p.mailings = append(p.mailings, scout.Mailing{Day: today - ago, NewestJob: shortlistSize})
	}
	return p
}

func (p *paced) newBestJob() *paced {
	p.left[0].Job = shortlistSize + 1
	return p
}

func TestNextDue(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*paced)
		days    scout.Date
		cause   reason.Code
	}{
		"never mailed, long gone": {func(p *paced) { p.seen(900) }, 0, reason.NoRecentMail},
		"active":                  {func(p *paced) { p.seen(2).mailed(1) }, 1, reason.RecentlyActive},
		"active in the future":    {func(p *paced) { p.seen(-400).mailed(1) }, 1, reason.RecentlyActive},
		"away for two months":     {func(p *paced) { p.seen(60).mailed(1) }, 2, reason.Idle},
		"away for ten months":     {func(p *paced) { p.seen(300).mailed(1) }, 15, reason.Idle},
		"away for years":          {func(p *paced) { p.seen(900).mailed(1) }, 66, reason.Idle},
		"away and flooded":        {func(p *paced) { p.seen(900).mailed(90) }, 90, reason.Unanswered},
		"never answers":           {func(p *paced) { p.seen(25).mailed(20) }, 3, reason.Unanswered},
		"came back":               {func(p *paced) { p.seen(0).mailed(90) }, 1, reason.RecentlyActive},
		"clicked": {func(p *paced) {
			p.seen(900).mailed(20).r.Activity.AddResponses(scout.Responsiveness{LastInterest: daysAgo(1)})
		}, 1, reason.RecentlyActive},
		"consented anew": {func(p *paced) {
			p.seen(900).mailed(1).candidate.ConsentedAt = daysAgo(1)
		}, 1, reason.RecentlyActive},
		"untracked":                    {func(p *paced) { p.mailed(1) }, 3, reason.ActivityUnknown},
		"untracked, after months":      {func(p *paced) { p.mailed(60) }, 7, reason.ActivityUnknown},
		"untracked, and others answer": {func(p *paced) { p.mailed(60).KnowsOutcomes = true }, 21, reason.Unanswered},
		"a new best job":               {func(p *paced) { p.seen(2).mailed(1).newBestJob() }, 0, reason.NewBestJob},
		"a new best job, less active": {func(p *paced) {
			p.seen(20).mailed(1).newBestJob()
		}, 1, reason.RecentlyActive},
		"many good jobs": {func(p *paced) { p.seen(2).mailed(1).onlyGoodJobs() }, 0, reason.ManyGoodJobs},
		"many good jobs, less active": {func(p *paced) {
			p.seen(5).mailed(1).onlyGoodJobs()
		}, 1, reason.RecentlyActive},
		"many good jobs, away": {func(p *paced) { p.seen(60).mailed(1).onlyGoodJobs() }, 1, reason.Idle},
		"only related work": {func(p *paced) {
			p.seen(2).mailed(1).newBestJob().left[0].Fit = scout.FairFit
		}, 2, reason.OnlyRelatedWork},
		"few jobs left": {func(p *paced) { p.seen(2).mailed(1).left = p.left[:4] }, 3, reason.FewJobsLeft},
		"one new job": {func(p *paced) {
			p.seen(2).mailed(1).newBestJob().left = p.left[:1]
		}, 0, reason.NewBestJob},
		"no job": {func(p *paced) { p.left = nil }, 0, reason.AwaitsJob},
		"off":    {func(p *paced) { p.seen(900).mailed(5).Pacing = scout.PacingOff }, 0, reason.Unpaced},
		"daily by record": {func(p *paced) {
			p.seen(2).mailed(1).newBestJob().candidate.Frequency = scout.Daily
		}, 1, reason.OneADay},
		"daily, in yesterday's slot, with pacing off": {func(p *paced) {
			p.mailed(1).Pacing = scout.PacingOff
			p.Date, p.candidate.Frequency = today-1, scout.Daily
		}, 1, reason.OneADay},
		"daily, in tomorrow's slot, with pacing off": {func(p *paced) {
			p.mailed(1).Pacing = scout.PacingOff
			p.Date, p.candidate.Frequency = today+1, scout.Daily
		}, 1, reason.OneADay},
		"weekly by choice, with pacing off": {func(p *paced) {
			p.mailed(1).Pacing = scout.PacingOff
			p.candidate.Frequency, p.r.Choice.Frequency = scout.Daily, scout.Weekly
		}, 7, reason.OneAWeek},
		"weekly by another at the address": {func(p *paced) {
			other := &scout.CandidateVersion{Candidate: scout.Candidate{Frequency: scout.Weekly}}
			p.seen(0).mailed(1).r.Current = append(p.r.Current, other)
		}, 7, reason.OneAWeek},
		"weekly brings no more mail": {func(p *paced) {
			p.seen(300).mailed(1).r.Choice.Frequency = scout.Weekly
		}, 15, reason.Idle},
		"paused":        {func(p *paced) { p.r.Choice.PausedUntil = today + 5 }, 5, reason.MailPaused},
		"pause is over": {func(p *paced) { p.r.Choice.PausedUntil = today }, 0, reason.NoRecentMail},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPaced(t)
			c.arrange(p)
			due := p.NextDue(p.r, p.left)
			require.Equal(t, c.cause, due.Cause)
			require.Equal(t, c.days, due.Date-today)
		})
	}
}

func randomPaced(t *testing.T, random *rand.Rand) *paced {
	p := newPaced(t).seen(random.IntN(1 + random.IntN(1000))).mailed(random.IntN(1 + random.IntN(30)))
	p.onlyGoodJobs().left = p.left[:1+random.IntN(shortlistSize)]
	if random.IntN(2) == 0 {
		p.newBestJob()
	}
	if random.IntN(4) == 0 {
		p.left[0].Fit = scout.FairFit
	}
	p.r.Choice.Frequency = []scout.Frequency{"", scout.Daily, scout.Weekly}[random.IntN(3)]
	p.Today += scout.Date(random.IntN(10))
	p.Date = p.Today
	return p
}

func TestAClaimPassesWhomThePlanFoundDueAndAChoiceIsACeiling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		p := randomPaced(t, random)
		if p.NextDue(p.r, p.left).Date > p.Today {
			continue
		}
		require.Zero(t, p.DecidePerson(p.r))
		require.Zero(t, p.decidePace(p.r, p.left[:1]))
		if len(p.mailings) > 0 {
			least := map[scout.Frequency]scout.Date{scout.Daily: 1, scout.Weekly: week}[p.r.Choice.Frequency]
			require.GreaterOrEqual(t, p.Today-p.mailings[0].Day, least)
		}
	}
}

func TestLongerAbsenceNeverBringsMailSooner(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		p := randomPaced(t, random)
		before := p.NextDue(p.r, p.left).Date
		p.candidate.LastActiveAt = p.candidate.LastActiveAt.AddDate(0, 0, -random.IntN(100))
		require.GreaterOrEqual(t, p.NextDue(p.r, p.left).Date, before)
	}
}
