package policy

import (
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// PastMail is a job that was mailed on a day, or may have been.
type PastMail struct {
	Job scout.JobNum
	Day scout.Date
}

// Cooldown says what earlier mail keeps out of a mail on Date.
type Cooldown struct {
	scout.Cooldowns
	Date scout.Date
}

// Since returns the first day whose mail can keep a job out.
func (c Cooldown) Since() scout.Date { return c.Cooldowns.Since(c.Date) }

// CoversEmployer reports whether mail of a day keeps its employers out.
func (c Cooldown) CoversEmployer(day scout.Date) bool {
	return c.EmployerDays > 0 && day >= c.EmployersSince(c.Date)
}

// Decide returns the cooldown that ends last, of those that past mail puts a job in. jobs gives the employers.
func (c Cooldown) Decide(
	past []PastMail, job *scout.JobVersion, jobs map[scout.JobNum]*scout.JobVersion,
) reason.Reason {
	var (
		cause PastMail
		until = c.Date
	)
	for _, mail := range past {
		if end := c.end(mail, job, jobs, until); end > until {
			cause, until = mail, end
		}
	}
	if until == c.Date {
		return reason.Reason{}
	}
	found := reason.Reason{Code: reason.PairCooldown, From: cause.Day.String(), Until: until.String()}
	if cause.Job != job.Num {
		found.Code, found.Name = reason.EmployerCooldown, jobs[cause.Job].ID
	}
	return found
}

// end returns the first day on which a mail no longer keeps the job out, or known if that is later.
func (c Cooldown) end(
	mail PastMail, job *scout.JobVersion, jobs map[scout.JobNum]*scout.JobVersion, known scout.Date,
) scout.Date {
	if mail.Job == job.Num {
		return max(known, mail.Day+scout.Date(max(c.PairDays, c.EmployerDays)))
	}
	// The dates are compared first, since they rule out most mail without a look-up.
	end := mail.Day + scout.Date(c.EmployerDays)
	if !c.CoversEmployer(mail.Day) || end <= known {
		return known
	}
	if mailed := jobs[mail.Job]; mailed != nil && mailed.CompanyID == job.CompanyID {
		return end
	}
	return known
}

// MissedBy reports whether mail of a day can keep a job out on Date, and could not on the later date of a run.
func (c Cooldown) MissedBy(runDate, day scout.Date) bool {
	return c.PairsSince(c.Date) <= day && day < c.PairsSince(runDate) ||
		c.EmployersSince(c.Date) <= day && day < c.EmployersSince(runDate)
}
