package delivery

import (
	"context"
	"slices"

	"scoutmail/internal/match"
	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/history"
	"scoutmail/internal/store/ledger"
)

// loader reads the facts that package policy decides by. The plan and the claim both use it.
type loader struct {
	*policy.Facts
	db     *store.Store
	ledger ledger.Ledger
	run    *scout.Run
	// revision is one that the database had reached before any fact was read.
	revision int64
	cache    *jobCache
	// beforeQuotas, if not nil, is called before the quotas of some newly loaded jobs are looked up.
	beforeQuotas func(context.Context, map[scout.JobNum]*scout.JobVersion) error
	// date is the slot's, by which quotas go. slot is its id in the real ledger, if it has been planned.
	date scout.Date
	slot int64
	// imported counts the mails that the real ledger does not.
	imported scout.QuotaUses
	mailings history.Mailings
}

func (l *loader) begin() {
	l.Jobs, l.RunKeywords = map[scout.JobNum]*scout.JobVersion{}, map[scout.JobNum]string{}
	l.Usage.Jobs, l.Usage.EmployerJobs = map[scout.JobNum]int{}, map[string][]scout.JobNum{}
	l.Usage.Stored, l.Date = scout.NewQuotaUses(), l.date
}

// readImported spares a preview the employers of all imported jobs, unless some company has a quota.
func (l *loader) readImported(ctx context.Context, revision int64) (scout.QuotaUses, error) {
	for _, limit := range l.Rollout.Employers {
		if limit.HasQuota() {
			return l.ledger.History().QuotaUses(ctx, revision, l.date)
		}
	}
	jobs, err := l.ledger.History().JobUses(ctx, revision, l.date)
	return scout.QuotaUses{Jobs: jobs}, err
}

// recheckAt returns the recheck of a run's pairs, under the fields and labels of a later revision.
func recheckAt(ctx context.Context, db *store.Store, run *scout.Run, revision int64) (*match.Recheck, error) {
	then, err := db.Catalogues.At(ctx, run.Revision)
	if err != nil {
		return nil, err
	}
	now, err := db.Catalogues.At(ctx, revision)
	if err != nil {
		return nil, err
	}
	recheck, err := match.NewRecheck(run)
	if err != nil {
		return nil, err
	}
	return recheck.WithCatalogue(then, now), nil
}

// loadRecipients fills in the facts about recipients who have only a number and an address. It leaves out what
// the ledger knows: Past and MailedToday.
func (l *loader) loadRecipients(ctx context.Context, recipients []*policy.Recipient) error {
	addresses := make([]string, len(recipients))
	for i, r := range recipients {
		addresses[i] = r.Address
	}
	boxes, err := l.db.Consent.Mailboxes(ctx, addresses)
	if err != nil {
		return err
	}
	listed, err := l.db.Rollout.Listed(ctx, l.Rollout, addresses)
	if err != nil {
		return err
	}
	for _, r := range recipients {
		r.Mailbox, r.InCohortList = boxes[r.Address], listed[r.Address]
		r.Arm = l.Experiment.ArmOf(r.Address)
	}
	if err := l.db.Ledger.AddSoftBounces(ctx, l.Cooldown.Date, recipients); err != nil {
		return err
	}
	return l.loadActivity(ctx, recipients)
}

// addAllJobs loads every job, without its text.
func (l *loader) addAllJobs(ctx context.Context) error {
	jobs, err := l.db.Records.LatestJobs(ctx, nil, false)
	if err != nil {
		return err
	}
	return l.keepJobs(ctx, jobs)
}

// addJobs loads those of some jobs that are not loaded yet, fit to be rendered.
func (l *loader) addJobs(ctx context.Context, nums []scout.JobNum) error {
	missing := slices.DeleteFunc(nums, func(num scout.JobNum) bool { return l.Jobs[num] != nil })
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	jobs, err := l.cache.latest(ctx, l.db, l.revision, slices.Compact(missing))
	if err != nil {
		return err
	}
	return l.keepJobs(ctx, jobs)
}

// nameJobs adds jobs to the facts. One that does not name its employer gets the company's name.
func (l *loader) nameJobs(jobs map[scout.JobNum]*scout.JobVersion) {
	for num, job := range jobs {
		if name := l.Rollout.Employers[job.CompanyID].Name; job.CompanyName == "" && name != "" {
			// The cache's copy stays as it was stored.
			job = new(*job)
			job.CompanyName = name
		}
		l.Jobs[num] = job
	}
}

// keepJobs adds jobs to the facts, with their keywords in the run and what they have used of their quotas.
func (l *loader) keepJobs(ctx context.Context, jobs map[scout.JobNum]*scout.JobVersion) error {
	l.nameJobs(jobs)
	var edited []scout.JobNum
	for num, job := range jobs {
		if l.Recheck.Edited(job) && job.Scout.Keywords != "" {
			edited = append(edited, num)
		}
	}
	for page := range slices.Chunk(edited, pageSize) {
		then, err := l.db.Records.JobsAt(ctx, l.run.Revision, page)
		if err != nil {
			return err
		}
		for _, job := range then {
			l.RunKeywords[job.Num] = job.Scout.Keywords
		}
	}
	return l.addQuotaUse(ctx, jobs)
}

// addQuotaUse adds to Usage what some newly loaded jobs and their employers have used of their quotas.
func (l *loader) addQuotaUse(ctx context.Context, jobs map[scout.JobNum]*scout.JobVersion) error {
	var (
		limited   []scout.JobNum
		employers []string
	)
	for num, job := range jobs {
		if job.HasQuota() {
			limited = append(limited, num)
		}
		if company := job.CompanyID; l.Rollout.Employers[company].HasQuota() {
			if l.Usage.EmployerJobs[company] == nil {
				employers = append(employers, company)
			}
			l.Usage.EmployerJobs[company] = append(l.Usage.EmployerJobs[company], num)
		}
	}
	if l.beforeQuotas != nil && len(limited)+len(employers) > 0 {
		if err := l.beforeQuotas(ctx, jobs); err != nil {
			return err
		}
	}
	byJob, err := l.db.Ledger.JobUses(ctx, l.date, limited)
	if err != nil {
		return err
	}
	for _, job := range limited {
		l.Usage.Stored.Jobs[job] = byJob[job].Plus(l.imported.Jobs[job])
	}
	byCompany, err := l.db.Ledger.CompanyUses(ctx, l.date, employers)
	for _, company := range employers {
		l.Usage.Stored.Companies[company] = byCompany[company].Plus(l.imported.Companies[company])
	}
	return err
}

// neededJobs lists the jobs of some offers, and those of past mail whose employer may be in its cooldown.
func (l *loader) neededJobs(nums []scout.JobNum, offers []scout.ScoredJob, past []policy.PastMail) []scout.JobNum {
	for _, offer := range offers {
		nums = append(nums, offer.Job)
	}
	for _, mail := range past {
		if l.Cooldown.CoversEmployer(mail.Day) {
			nums = append(nums, mail.Job)
		}
	}
	return nums
}
