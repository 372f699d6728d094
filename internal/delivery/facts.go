package delivery

import (
	"context"
	"maps"
	"slices"

	"scoutmail/internal/policy"
	"scoutmail/internal/scout"
	"scoutmail/internal/store"
	"scoutmail/internal/store/ledger"
)

// loader reads the facts that package policy decides by. The plan and the claim both use it.
type loader struct {
	*policy.Facts
	db     *store.Store
	ledger ledger.Ledger
	run    *scout.Run
	// date is the slot's, by which quotas go. slot is its id in the real ledger, if it has been planned.
	date scout.Date
	slot int64
	// imported counts the date's mails that the real ledger does not.
	imported map[scout.JobNum]int
	// counted has the jobs whose mails are in Usage.
	counted map[scout.JobNum]bool
}

func (l *loader) begin() {
	l.Jobs, l.RunKeywords = map[scout.JobNum]*scout.JobVersion{}, map[scout.JobNum]string{}
	l.Usage.Jobs, l.Usage.EmployerJobs = map[scout.JobNum]int{}, map[string][]scout.JobNum{}
	l.counted = map[scout.JobNum]bool{}
}

// loadRecipients fills in the facts about recipients who have only a number and an address. It leaves out past mail.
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
	var oneADay []*policy.Recipient
	for _, r := range recipients {
		r.Mailbox, r.InCohortList = boxes[r.Address], listed[r.Address]
		if r.OneADay {
			oneADay = append(oneADay, r)
		}
	}
	return l.ledger.MarkMailed(ctx, l.date, l.slot, oneADay)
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
	jobs, err := l.db.Records.LatestJobs(ctx, slices.Compact(missing), true)
	if err != nil {
		return err
	}
	return l.keepJobs(ctx, jobs)
}

// keepJobs adds jobs to the facts, with their keywords in the run and what they have used of their quotas.
func (l *loader) keepJobs(ctx context.Context, jobs map[scout.JobNum]*scout.JobVersion) error {
	maps.Copy(l.Jobs, jobs)
	var (
		edited, limited []scout.JobNum
		employers       []string
	)
	for num, job := range jobs {
		if l.Recheck.Edited(job) && job.Scout.Keywords != "" {
			edited = append(edited, num)
		}
		if job.DailyQuota.Valid {
			limited = append(limited, num)
		}
		if l.Rollout.Employers[job.CompanyID].DailyQuota.Valid && l.Usage.EmployerJobs[job.CompanyID] == nil {
			employers = append(employers, job.CompanyID)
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
	employerJobs, err := l.db.Records.JobsOfEmployers(ctx, employers)
	if err != nil {
		return err
	}
	for company, nums := range employerJobs {
		l.Usage.EmployerJobs[company], limited = nums, append(limited, nums...)
	}
	return l.countMails(ctx, limited)
}

// countMails adds to Usage what the date's mail has used of some jobs' quotas.
func (l *loader) countMails(ctx context.Context, jobs []scout.JobNum) error {
	var uncounted []scout.JobNum
	for _, job := range jobs {
		if !l.counted[job] {
			l.counted[job], uncounted = true, append(uncounted, job)
		}
	}
	for page := range slices.Chunk(uncounted, pageSize) {
		own, err := l.db.Ledger.JobMails(ctx, l.date, l.date, slices.Clip(page))
		if err != nil {
			return err
		}
		for _, job := range page {
			l.Usage.Jobs[job] += own[job] + l.imported[job]
		}
	}
	return nil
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
