// Package allocation decides which jobs go into each mail of a slot. It does no I/O.
package allocation

import (
	"math"
	"slices"

	"scoutmail/internal/scout"
)

// Job is what planning needs to know of a job.
type Job struct {
	Employer string
	// Quota is how many more mails may carry the job today.
	Quota scout.Opt[int]
}

// Input is a whole slot.
type Input struct {
	// Offers holds, for each recipient, the jobs that they may be sent, best first. Of equal scores,
	// the earlier recipient's wins.
	Offers [][]scout.ScoredJob
	// Jobs is indexed by job number.
	Jobs []Job
	// EmployerQuotas says, of the employers that have a limit, how many more mails may carry a job of theirs today.
	EmployerQuotas map[string]int
	// MailSize returns the most jobs in a recipient's mail.
	MailSize func(recipient int) int
}

// Mail is what the plan gives one recipient. With no Jobs, they get no mail. Each list is best first.
type Mail struct {
	Jobs []scout.ScoredJob
	// Spread are those of Jobs that were added to give the job exposure.
	Spread []scout.ScoredJob
	// Spares are their other offers, less those whose quota the plan uses up.
	Spares []scout.ScoredJob
}

// unlimited is the quota of a job or an employer that has none.
const unlimited = math.MaxInt32

// market is an Input with its employers numbered.
type market struct {
	offers [][]scout.ScoredJob
	// sizes has the most jobs in each recipient's mail, and largest is the greatest of those.
	sizes   []int
	largest int
	// employer and jobQuota are by job, and employerQuota by employer.
	employer, jobQuota, employerQuota []int32
}

func newMarket(in Input) *market {
	m := &market{
		offers: in.Offers, sizes: make([]int, len(in.Offers)),
		employer: make([]int32, len(in.Jobs)), jobQuota: make([]int32, len(in.Jobs)),
	}
	for recipient := range m.sizes {
		m.sizes[recipient] = in.MailSize(recipient)
		m.largest = max(m.largest, m.sizes[recipient])
	}
	bounded := func(quota scout.Opt[int]) int32 { return int32(min(max(quota.Or(unlimited), 0), unlimited)) }
	numbers := map[string]int32{}
	for num, job := range in.Jobs {
		if _, known := numbers[job.Employer]; !known {
			quota, limited := in.EmployerQuotas[job.Employer]
			numbers[job.Employer] = int32(len(m.employerQuota))
			m.employerQuota = append(m.employerQuota, bounded(scout.Opt[int]{V: quota, Valid: limited}))
		}
		m.employer[num], m.jobQuota[num] = numbers[job.Employer], bounded(job.Quota)
	}
	return m
}

// sameEmployer returns the index of the one of jobs that has the same employer as job, or -1.
func (m *market) sameEmployer(jobs []scout.ScoredJob, job scout.JobNum) int {
	employer := m.employer[job]
	return slices.IndexFunc(jobs, func(other scout.ScoredJob) bool { return m.employer[other.Job] == employer })
}

// Plan is the jobs of every mail of a slot.
type Plan struct {
	*market
	// mails holds each recipient's jobs, best first.
	mails                 [][]scout.ScoredJob
	jobUsed, employerUsed []int32
	total                 int64
	// spread has the jobs that were placed for their own exposure, and displaced those that made way for them.
	spread, displaced map[int][]scout.ScoredJob
}

func (m *market) emptyPlan() *Plan {
	p := &Plan{
		market: m, mails: make([][]scout.ScoredJob, len(m.offers)), spread: map[int][]scout.ScoredJob{},
		displaced: map[int][]scout.ScoredJob{},
		jobUsed:   make([]int32, len(m.jobQuota)), employerUsed: make([]int32, len(m.employerQuota)),
	}
	places := make([]scout.ScoredJob, len(m.offers)*m.largest)
	for i := range p.mails {
		p.mails[i] = places[i*m.largest:][:0:m.sizes[i]]
	}
	return p
}

// leastShare is how much of the greatest possible total score a plan is sure to have.
const leastShare = 0.97

// New plans a slot. Pairs are granted from the best score down, so that a scarce quota goes to the job's best
// candidates. If that plan cannot be proved to reach leastShare, an auction moves quotas to the recipients who
// have the worst alternatives.
func New(in Input) *Plan {
	m := newMarket(in)
	plan := m.emptyPlan()
	plan.fill()
	suffices := func(p *Plan, ceiling int64) bool { return float64(p.total) >= leastShare*float64(ceiling) }
	if suffices(plan, m.ceiling(m.openingPrices())) {
		return plan
	}
	steps := fineSteps
	if len(m.offers) > fewRecipients {
		steps = coarseSteps
	}
	for ; ; steps = min(2*steps, fineSteps) {
		traded, prices := runAuction(plan, scout.Score(steps))
		ceiling := m.ceiling(prices)
		if suffices(plan, ceiling) {
			return plan
		}
		if suffices(traded, ceiling) || steps == fineSteps {
			return traded
		}
	}
}

// spent reports whether the job's quota, or its employer's, is used up.
func (p *Plan) spent(job scout.JobNum) bool {
	employer := p.employer[job]
	return p.jobUsed[job] >= p.jobQuota[job] || p.employerUsed[employer] >= p.employerQuota[employer]
}

func (p *Plan) grant(recipient int, offer scout.ScoredJob) {
	p.mails[recipient] = insertByScore(p.mails[recipient], offer)
	p.count(offer, 1)
}

func (p *Plan) revoke(recipient, place int) {
	p.count(p.mails[recipient][place], -1)
	p.mails[recipient] = slices.Delete(p.mails[recipient], place, place+1)
}

func (p *Plan) count(offer scout.ScoredJob, mails int32) {
	p.jobUsed[offer.Job] += mails
	p.employerUsed[p.employer[offer.Job]] += mails
	p.total += int64(mails) * int64(offer.Score)
}

// insertByScore puts an offer after all that are as good.
func insertByScore(jobs []scout.ScoredJob, offer scout.ScoredJob) []scout.ScoredJob {
	place := len(jobs)
	for place > 0 && jobs[place-1].Score < offer.Score {
		place--
	}
	return slices.Insert(jobs, place, offer)
}

// Mail returns what the plan gives a recipient.
func (p *Plan) Mail(recipient int) Mail {
	jobs := p.mails[recipient]
	spares := slices.DeleteFunc(slices.Clone(p.offers[recipient]), func(offer scout.ScoredJob) bool {
		return slices.Contains(jobs, offer) || p.spent(offer.Job)
	})
	return Mail{Jobs: jobs, Spread: p.spread[recipient], Spares: spares}
}
