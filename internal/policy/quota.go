package policy

import (
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Usage is what a date's mail has used of its limits. It need have only what a limit applies to.
type Usage struct {
	Mails int
	// Jobs counts the mails that carry each job.
	Jobs map[scout.JobNum]int
	// EmployerJobs lists every job that an employer has ever had.
	EmployerJobs map[string][]scout.JobNum
}

// Add counts a mail that carries some jobs, or with mails = -1 takes it off the count.
func (u *Usage) Add(jobs []scout.ScoredJob, mails int) {
	if len(jobs) > 0 {
		u.Mails += mails
	}
	for _, job := range jobs {
		u.Jobs[job.Job] += mails
	}
}

func left(limit scout.Opt[int], used int) scout.Opt[int] {
	limit.V = max(limit.V-used, 0)
	return limit
}

// MailsLeft returns how many more mails the daily cap allows, if there is one.
func (f *Facts) MailsLeft() scout.Opt[int] { return left(f.Rollout.DailyCap, f.Usage.Mails) }

// JobQuotaLeft returns how many more mails may carry a job, if it has a quota.
func (f *Facts) JobQuotaLeft(job *scout.JobVersion) scout.Opt[int] {
	return left(job.DailyQuota, f.Usage.Jobs[job.Num])
}

// EmployerQuotaLeft returns how many more mails may carry a job of a company's, if it has a quota.
func (f *Facts) EmployerQuotaLeft(company string) scout.Opt[int] {
	used := 0
	for _, job := range f.Usage.EmployerJobs[company] {
		used += f.Usage.Jobs[job]
	}
	return left(f.Rollout.Employers[company].DailyQuota, used)
}

// CapReached is the reason of a mail that the daily cap has no room for.
func (f *Facts) CapReached() reason.Reason {
	return reason.Reason{Code: reason.DailyCap, Limit: f.Rollout.DailyCap.V}
}

// JobQuotaUsed is the reason of a job whose quota has gone to others.
func JobQuotaUsed(job *scout.JobVersion) reason.Reason {
	return reason.Reason{Code: reason.JobQuota, Limit: job.DailyQuota.V}
}

// EmployerQuotaUsed is the reason of a job whose employer's quota has gone to others.
func (f *Facts) EmployerQuotaUsed(company string) reason.Reason {
	return reason.Reason{Code: reason.EmployerQuota, Limit: f.Rollout.Employers[company].DailyQuota.V}
}

// doubtedBeside counts the places in an employer's quota that the mail's earlier attempts keep for other jobs.
func (f *Facts) doubtedBeside(r *Recipient, job *scout.JobVersion) (places int) {
	for _, doubted := range r.Doubted {
		if doubted.Job != job.Num && slices.Contains(f.Usage.EmployerJobs[job.CompanyID], doubted.Job) {
			places++
		}
	}
	return places
}
