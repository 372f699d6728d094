package policy

import (
	"slices"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Usage is what mail has used of its limits. It need have only what a limit applies to.
type Usage struct {
	// Mails counts the date's mails.
	Mails int
	// Stored is what jobs and employers had used when the facts were read.
	Stored scout.QuotaUses
	// Jobs counts the mails that carry each job and that Stored does not have.
	Jobs map[scout.JobNum]int
	// EmployerJobs lists, for each employer that has a quota, those of its jobs that are in the facts.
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

// CapReached is the reason of a mail that the daily cap has no room for.
func (f *Facts) CapReached() reason.Reason {
	return reason.Reason{Code: reason.DailyCap, Limit: f.Rollout.DailyCap.V}
}

// Allowance is what the quotas of a job or of an employer still allow on the date.
type Allowance struct {
	// Left is how many more mails may go. It is missing if there is no quota.
	Left scout.Opt[int]
	// Reason names the quota that allows the fewest. It is for the mails that Left has no room for.
	Reason reason.Reason
}

// JobAllowance returns how many more mails may carry a job.
func (f *Facts) JobAllowance(job *scout.JobVersion) Allowance {
	q := quotas{daily: job.DailyQuota, monthly: job.MonthlyQuota, codes: jobCodes, lastDay: scout.LastDate}
	if q.monthly.Valid && !job.ClosesAt.IsZero() {
		q.lastDay = scout.DateOf(job.ClosesAt, f.Zone)
	}
	return q.allowance(f.Date, f.Usage.Stored.Jobs[job.Num], f.Usage.Jobs[job.Num])
}

// EmployerAllowance returns how many more mails may carry a job of a company's.
func (f *Facts) EmployerAllowance(company string) Allowance {
	terms := f.Rollout.Employers[company]
	q := quotas{daily: terms.DailyQuota, monthly: terms.MonthlyQuota, codes: employerCodes, lastDay: scout.LastDate}
	added := 0
	// A plan adds nothing, and it asks about a large employer many times.
	if len(f.Usage.Jobs) > 0 {
		for _, job := range f.Usage.EmployerJobs[company] {
			added += f.Usage.Jobs[job]
		}
	}
	return q.allowance(f.Date, f.Usage.Stored.Companies[company], added)
}

// quotas are those of one job or one employer.
type quotas struct {
	daily, monthly scout.Opt[int]
	// lastDay is the last day on which they can be used.
	lastDay scout.Date
	codes   quotaCodes
}

type quotaCodes struct{ daily, monthly, share reason.Code }

var (
	jobCodes      = quotaCodes{reason.JobQuota, reason.JobMonthlyQuota, reason.JobMonthlyShare}
	employerCodes = quotaCodes{reason.EmployerQuota, reason.EmployerMonthlyQuota, reason.EmployerMonthlyShare}
)

// allowance applies each quota. added counts the date's mails that stored does not have.
func (q quotas) allowance(date scout.Date, stored scout.QuotaUse, added int) (a Allowance) {
	apply := func(room scout.Opt[int], code reason.Code, quota int) {
		if room.Valid && (!a.Left.Valid || room.V < a.Left.V) {
			a = Allowance{Left: room, Reason: reason.Reason{Code: code, Limit: quota}}
		}
	}
	apply(left(q.monthly, stored.Month+added), q.codes.monthly, q.monthly.V)
	apply(left(q.daily, stored.Day+added), q.codes.daily, q.daily.V)
	if q.monthly.Valid {
		share := dailyShare(q.monthly.V, stored.Month-stored.Day, date, q.lastDay)
		apply(left(scout.Some(share), stored.Day+added), q.codes.share, q.monthly.V)
	}
	return a
}

// dailyShare returns how much of a monthly quota a date may use, given what the month's other dates have used. What is
// left is divided among the days that are left, so a quota that went unused or began late is spread too.
func dailyShare(quota, usedOnOtherDates int, date, lastDay scout.Date) int {
	month := date.Month()
	lastDay = max(min(lastDay, month.Last()), date)
	days, daysSoFar, daysLeft := int(lastDay-month.First())+1, int(date-month.First())+1, int(lastDay-date)+1
	even := divideUp(max(quota-usedOnOtherDates, 0), daysLeft)
	// Rounding up alone would spend a quota of 5 on the first five days.
	dueSoFar := divideUp(quota*daysSoFar, days)
	return max(min(even, dueSoFar-usedOnOtherDates), 0)
}

func divideUp(amount, parts int) int { return (amount + parts - 1) / parts }

// decideQuotas returns which quota has no room for a job in the recipient's mail.
func (f *Facts) decideQuotas(r *Recipient, job *scout.JobVersion) reason.Reason {
	isFull := func(a Allowance, kept int) bool {
		// A job that may have arrived had its date's share then, whatever later dates have used since.
		isShare := a.Reason.Code == jobCodes.share || a.Reason.Code == employerCodes.share
		return a.Left.Valid && a.Left.V <= kept && (!isShare || !scout.HasJob(r.Doubted, job.Num))
	}
	if a := f.JobAllowance(job); isFull(a, 0) {
		return a.Reason
	}
	if a := f.EmployerAllowance(job.CompanyID); isFull(a, f.doubtedBeside(r, job)) {
		return a.Reason
	}
	return reason.Reason{}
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
