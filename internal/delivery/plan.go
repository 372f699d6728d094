package delivery

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"scoutmail/internal/allocation"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/ledger"
)

// noisyPairs is the count below which a market is too small for a change to mean anything.
const noisyPairs = 100

// Planner chooses a slot's mails.
type Planner struct {
	Store       *store.Store
	JobsPerMail int
	MinScore    scout.Score
	// SpreadExposure finds a place for jobs that have reached nobody lately.
	SpreadExposure bool
	// HoldFactor is how far a run may depart from recent ones before its slot is held. 0 is any distance.
	HoldFactor float64
}

// Plan returns what a slot of the run's date would send now. It saves no plan.
func (p *Planner) Plan(ctx context.Context, run *scout.Run) (*ledger.Plan, error) {
	plan, err := p.planBetween(ctx, run, 0, math.MaxUint32, true)
	if err != nil {
		return nil, err
	}
	// An operator who let one slot of this run go has judged the run.
	judged, err := p.Store.Ledger.RunWasMailed(ctx, run)
	if err != nil || judged || p.HoldFactor == 0 {
		return plan, err
	}
	recent, err := p.Store.Runs.RunsBefore(ctx, run.ID, scout.RecentRuns)
	plan.Hold = departure(run, recent, p.HoldFactor)
	return plan, err
}

// PlanOne returns the mail that a candidate would get if nobody competed for quotas or exposure, or nil if they have nothing new.
func (p *Planner) PlanOne(ctx context.Context, run *scout.Run, candidate scout.CandidateNum) (*scout.PlannedMail, error) {
	plan, err := p.planBetween(ctx, run, candidate, candidate+1, false)
	if err != nil || len(plan.Mails) == 0 {
		return nil, err
	}
	return plan.Mails[0], nil
}

// planBetween applies exposure, the cohort and the daily cap only to a whole slot.
func (p *Planner) planBetween(ctx context.Context, run *scout.Run, first, end scout.CandidateNum, whole bool) (*ledger.Plan, error) {
	zone, err := time.LoadLocation(run.Settings.Zone)
	if err != nil {
		return nil, err
	}
	prospects, err := p.Store.SeenBy(run).Ledger.Prospects(ctx, run, scout.DateOf(time.Now(), zone), first, end)
	if err != nil {
		return nil, err
	}
	prospects.Mails = slices.DeleteFunc(prospects.Mails, func(mail *scout.PlannedMail) bool { return whole && mail.Outside })
	var open, barred []*scout.PlannedMail
	for _, mail := range onePerAddress(prospects.Mails) {
		if mail.Barred == "" {
			open = append(open, mail)
		} else {
			barred = append(barred, mail)
		}
	}
	plan := p.allocate(prospects, open)
	if whole && p.SpreadExposure {
		if err := p.spread(ctx, run, prospects, open, plan); err != nil {
			return nil, err
		}
	}
	if assign(open, plan); whole {
		open = capped(open, prospects.Allowance.Mails)
	}
	// Barred mail is planned apart, so that the ledger shows what was withheld and it takes nobody's quota.
	assign(barred, p.allocate(prospects, barred))
	mails := slices.DeleteFunc(append(open, barred...), func(mail *scout.PlannedMail) bool { return len(mail.Jobs) == 0 })
	slices.SortFunc(mails, func(a, b *scout.PlannedMail) int { return cmp.Compare(a.Candidate, b.Candidate) })
	return &ledger.Plan{Run: run, Revision: prospects.Revision, JobsPerMail: p.JobsPerMail, Mails: mails}, nil
}

func (p *Planner) allocate(prospects *ledger.Prospects, mails []*scout.PlannedMail) *allocation.Plan {
	var last scout.JobNum
	for num := range prospects.Jobs {
		last = max(last, num)
	}
	in := allocation.Input{
		Offers: make([][]scout.ScoredJob, len(mails)), Jobs: make([]allocation.Job, last+1), JobsPerMail: p.JobsPerMail, MinScore: p.MinScore,
		EmployerQuotas: prospects.Employers,
	}
	for num, job := range prospects.Jobs {
		left := job.DailyQuota
		left.V -= prospects.Mailed[num]
		in.Jobs[num] = allocation.Job{Employer: job.CompanyID, Quota: left}
	}
	for i, mail := range mails {
		in.Offers[i] = mail.Jobs
	}
	return allocation.New(in)
}

func assign(mails []*scout.PlannedMail, plan *allocation.Plan) {
	for i, mail := range mails {
		share := plan.Mail(i)
		mail.Jobs, mail.Spread, mail.Spares = share.Jobs, share.Spread, share.Spares
	}
}

func (p *Planner) spread(ctx context.Context, run *scout.Run, prospects *ledger.Prospects, mails []*scout.PlannedMail, plan *allocation.Plan) error {
	seen, err := p.Store.SeenBy(run).Ledger.JobsMailedSince(ctx, run.Date-allocation.ExposureDays+1, prospects.Revision)
	if err != nil {
		return err
	}
	newestOverdue, err := p.Store.SeenBy(run).Ledger.NewestJobBy(ctx, run.Date-allocation.PatienceDays)
	if err != nil {
		return err
	}
	var unseen []allocation.Unseen
	now := time.Now()
	for num, job := range prospects.Jobs {
		if job.OpenAt(now) && !seen.Contains(num) {
			unseen = append(unseen, allocation.Unseen{Job: num, Overdue: num <= newestOverdue})
		}
	}
	slices.SortFunc(unseen, func(a, b allocation.Unseen) int {
		return cmp.Compare(prospects.Jobs[a.Job].ID, prospects.Jobs[b.Job].ID)
	})
	leads, err := p.Store.SeenBy(run).Ledger.Leads(ctx, run, prospects, plan.Neglected(unseen))
	if err != nil {
		return err
	}
	recipients := make(map[scout.CandidateNum]int, len(mails))
	for i, mail := range mails {
		recipients[mail.Candidate] = i
	}
	plan.Spread(unseen, leads, recipients)
	return nil
}

// onePerAddress keeps, of the candidates who share an address, the one who may be mailed and has the best job.
// It returns them in order of id, by which ties are broken.
func onePerAddress(mails []*scout.PlannedMail) []*scout.PlannedMail {
	slices.SortFunc(mails, func(a, b *scout.PlannedMail) int { return cmp.Compare(a.CandidateID, b.CandidateID) })
	merit := func(mail *scout.PlannedMail) scout.Score {
		if mail.Barred != "" {
			return -1
		}
		return mail.Jobs[0].Score
	}
	best := make(map[string]*scout.PlannedMail, len(mails))
	for _, mail := range mails {
		if rival := best[mail.Address]; rival == nil || merit(mail) > merit(rival) {
			best[mail.Address] = mail
		}
	}
	return slices.DeleteFunc(mails, func(mail *scout.PlannedMail) bool { return best[mail.Address] != mail })
}

// departure describes how a run's share of eligible pairs departs from the median of recent runs, or returns "".
func departure(run *scout.Run, recent []*scout.Run, factor float64) string {
	size := func(r *scout.Run) float64 { return float64(r.Jobs) * float64(r.Candidates) }
	var shares []float64
	for _, r := range recent {
		if r.Pairs >= noisyPairs {
			shares = append(shares, float64(r.Pairs)/size(r))
		}
	}
	if len(shares) == 0 {
		return ""
	}
	slices.Sort(shares)
	expected, actual := shares[len(shares)/2]*size(run), float64(run.Pairs)
	if low, high := min(expected, actual), max(expected, actual); high < noisyPairs || high <= low*factor {
		return ""
	}
	return fmt.Sprintf("run %d found %d eligible pairs among %d jobs and %d candidates, where recent runs suggest about %.0f; "+
		"check the feeds and the index", run.ID, run.Pairs, run.Jobs, run.Candidates, expected)
}

// capped keeps, of the mails that may go, the limit with the best first jobs.
func capped(mails []*scout.PlannedMail, limit scout.Opt[int]) []*scout.PlannedMail {
	if !limit.Valid {
		return mails
	}
	mails = slices.DeleteFunc(mails, func(mail *scout.PlannedMail) bool { return len(mail.Jobs) == 0 })
	slices.SortStableFunc(mails, func(a, b *scout.PlannedMail) int { return cmp.Compare(b.Jobs[0].Score, a.Jobs[0].Score) })
	return mails[:min(len(mails), limit.V)]
}
