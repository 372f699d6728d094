package delivery

import (
	"cmp"
	"context"
	"slices"

	"scoutmail/internal/allocation"
	"scoutmail/internal/policy"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// byID returns the entries that have something new and pass a test, in order of id, by which ties are broken.
func (d *draft) byID(keep func(*entry) bool) (entries []*entry) {
	for _, e := range d.entries {
		if len(e.offers) > 0 && keep(e) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.id, b.id) })
	return entries
}

// allocate shares the jobs among the addresses that may be mailed.
func (d *draft) allocate() {
	entries := d.byID(func(e *entry) bool { return !e.leftOut })
	// An address gets the mail of the one candidate who may be mailed and has the best job.
	merit := func(e *entry) scout.Score {
		if e.barred.Given() {
			return -1
		}
		return e.offers[0].Score
	}
	best := make(map[string]*entry, len(entries))
	for _, e := range entries {
		if rival := best[e.address]; rival == nil || merit(e) > merit(rival) {
			best[e.address] = e
		}
	}
	for _, e := range entries {
		switch {
		case best[e.address] != e:
			e.barred, e.leftOut = d.intern(cmp.Or(*e.barred, reason.Of(reason.SharedAddress))), true
		case !e.barred.Given():
			e.place, d.open = len(d.open), append(d.open, e)
		}
	}
	d.shares = d.share(d.open)
}

func (d *draft) share(entries []*entry) *allocation.Plan {
	var last scout.JobNum
	for num := range d.Jobs {
		last = max(last, num)
	}
	in := allocation.Input{
		Jobs: make([]allocation.Job, last+1), EmployerQuotas: map[string]int{},
		MailSize: func(recipient int) int { return d.MailSize(entries[recipient].arm) },
	}
	for num, job := range d.Jobs {
		in.Jobs[num] = allocation.Job{Employer: job.CompanyID, Quota: d.JobAllowance(job).Left}
	}
	for company := range d.Usage.EmployerJobs {
		in.EmployerQuotas[company] = d.EmployerAllowance(company).Left.V
	}
	for _, e := range entries {
		in.Offers = append(in.Offers, e.offers)
	}
	return allocation.New(in)
}

// spread finds a place for jobs that have reached nobody lately, among their best candidates.
func (d *draft) spread(ctx context.Context) error {
	unseen, err := d.unseenJobs(ctx)
	if err != nil {
		return err
	}
	var places []int32
	for _, e := range d.entries {
		places = append(places, slices.Repeat([]int32{-1}, int(e.candidate)-len(places))...)
		places = append(places, int32(e.place))
	}
	leads := map[scout.JobNum]allocation.Leads{}
	err = d.db.Runs.EachAudience(ctx, d.run.ID, d.shares.Neglected(unseen), func(audience scout.Audience) {
		leads[audience.Job] = allocation.LeadsOf(audience, places)
	})
	if err == nil {
		d.shares.Spread(unseen, leads, func(lead allocation.Lead) bool {
			return !d.DecideJob(d.open[lead.Recipient].recipient, lead.Offer).Given()
		})
	}
	return err
}

// unseenJobs lists the open jobs that have been in no mail lately, in order of id.
func (d *draft) unseenJobs(ctx context.Context) (unseen []allocation.Unseen, err error) {
	from := d.date - allocation.ExposureDays + 1
	own, err := d.db.Ledger.JobMails(ctx, from, scout.LastDate, nil)
	if err != nil {
		return nil, err
	}
	imported, err := d.ledger.History().ImportedMails(ctx, d.revision, from, scout.LastDate)
	if err != nil {
		return nil, err
	}
	revision, err := d.ledger.RevisionBy(ctx, d.date-allocation.PatienceDays)
	if err != nil {
		return nil, err
	}
	newestOverdue, err := d.db.Records.NewestJob(ctx, revision)
	for num, job := range d.Jobs {
		// The audience of an edited job is out of date, so that job waits for the next match.
		if job.OpenAt(d.Now) && own[num]+imported[num] == 0 && !d.Recheck.Edited(job) {
			unseen = append(unseen, allocation.Unseen{Job: num, Overdue: num <= newestOverdue})
		}
	}
	slices.SortFunc(unseen, func(a, b allocation.Unseen) int { return cmp.Compare(d.Jobs[a.Job].ID, d.Jobs[b.Job].ID) })
	return unseen, err
}

// fillMails gives each entry its jobs, and applies the daily cap.
func (d *draft) fillMails() {
	// Policy has nothing more to decide, and the mails need the room that these facts take.
	d.past = nil
	for _, e := range d.entries {
		e.recipient = nil
	}
	fill := func(entries []*entry, shares *allocation.Plan) {
		for i, e := range entries {
			if mail := shares.Mail(i); len(mail.Jobs) > 0 {
				e.mail = &scout.PlannedMail{
					Candidate: e.candidate, CandidateID: e.id, Address: e.address, Barred: *e.barred, Arm: e.arm,
					Jobs: mail.Jobs, Spread: mail.Spread, Spares: mail.Spares,
				}
			}
		}
	}
	fill(d.open, d.shares)
	// Barred mail is shared apart, so that it shows what was withheld and takes nobody's quota.
	barred := d.byID(func(e *entry) bool { return e.place < 0 && !e.leftOut })
	fill(barred, d.share(barred))
	leftOut := d.byID(func(e *entry) bool { return e.leftOut })
	fill(leftOut, d.share(leftOut))

	if left := d.MailsLeft(); left.Valid {
		mails := slices.DeleteFunc(slices.Clone(d.open), func(e *entry) bool { return e.mail == nil })
		slices.SortStableFunc(mails, func(a, b *entry) int { return int(b.mail.Jobs[0].Score - a.mail.Jobs[0].Score) })
		for _, e := range mails[min(len(mails), left.V):] {
			e.barred, e.leftOut = d.intern(d.CapReached()), true
			e.mail.Barred = *e.barred
		}
	}
}

// plan returns the mails for the ledger, and the record of every decision.
func (d *draft) plan() *ledger.Plan {
	plan := &ledger.Plan{Run: d.run, Revision: d.revision, JobsPerMail: d.JobsPerMail}
	plan.Pacing, plan.NotDue = d.Pacing, d.notDue
	plan.Experiment = d.experimentPart()
	var (
		record  policy.Record
		page    ledger.DecisionPage
		scratch []policy.JobDecision
	)
	for i, e := range d.entries {
		if e.mail != nil && !e.leftOut {
			plan.Mails = append(plan.Mails, e.mail)
		}
		decisions := d.decisions(e, scratch[:0])
		record.Add(decisions)
		scratch, page.Candidates = decisions.Jobs, append(page.Candidates, e.candidate)
		if i+1 == len(d.entries) || ledger.PageOf(d.entries[i+1].candidate) != ledger.PageOf(e.candidate) {
			page.Packed = record.Pack()
			plan.Decisions = append(plan.Decisions, page)
			record, page = policy.Record{}, ledger.DecisionPage{}
		}
	}
	return plan
}

// decisions says what became of each of an entry's jobs. It appends them to jobs.
func (d *draft) decisions(e *entry, jobs []policy.JobDecision) policy.Decisions {
	for _, r := range e.refused {
		jobs = append(jobs, policy.JobDecision{Job: r.job, Reason: *r.why})
	}
	for _, offer := range e.offers {
		jobs = append(jobs, policy.JobDecision{Job: offer.Job, Reason: d.outcome(e, offer)})
	}
	if e.mail != nil {
		for _, offer := range e.mail.Spread {
			if !scout.HasJob(e.offers, offer.Job) {
				jobs = append(jobs, policy.JobDecision{Job: offer.Job, Reason: reason.Of(reason.Spread)})
			}
		}
	}
	return policy.Decisions{Candidate: e.candidate, Person: *e.barred, Jobs: jobs}
}

// outcome says what allocation did with an offer. It is no reason for a candidate who took no part in it.
func (d *draft) outcome(e *entry, offer scout.ScoredJob) reason.Reason {
	if e.place < 0 {
		return reason.Reason{}
	}
	switch d.shares.Outcome(e.place, offer) {
	case allocation.Chosen:
		return reason.Of(reason.Chosen)
	case allocation.Spread:
		return reason.Of(reason.Spread)
	case allocation.SameEmployer:
		return reason.Of(reason.SameEmployer)
	case allocation.Displaced:
		return reason.Of(reason.Displaced)
	case allocation.JobQuota:
		return d.JobAllowance(d.Jobs[offer.Job]).Reason
	case allocation.EmployerQuota:
		return d.EmployerAllowance(d.Jobs[offer.Job].CompanyID).Reason
	default:
		return reason.Of(reason.Outranked)
	}
}
