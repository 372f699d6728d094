// Package policy decides whether a job may go to a person. It does no I/O: callers load the facts, and every
// function here turns facts into a reason, where no reason means yes.
//
// The plan, the claim, the preview, compare and explain all decide by these functions, in this order:
// DecidePerson, DecideJob for each job, NextDue, and then the quotas.
package policy

import (
	"slices"
	"time"

	"scoutmail/internal/match"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

// Facts are what holds for everyone in a slot.
type Facts struct {
	// Date is the slot's, in Zone. Quotas go by it.
	Date scout.Date
	Zone *time.Location
	// Today is the day on which the mail would reach people. Pacing and pauses go by it.
	Today  scout.Date
	Pacing scout.Pacing
	// KnowsOutcomes reports that the platform imports outcomes, so a mail that has none went unanswered.
	KnowsOutcomes bool
	// ShortlistSize is the run's. Only NextDue reads it.
	ShortlistSize int

	Now         time.Time
	Cooldown    Cooldown
	JobsPerMail int
	// Only a plan applies MinScore and MinFit. A mail's jobs and spares have passed them.
	MinScore scout.Score
	MinFit   scout.Fit
	Rollout  *scout.Rollout
	// Experiment may be nil. Its treatment arm may have a Pacing, a JobsPerMail and a MinFit of its own.
	Experiment *scout.Experiment
	Companies  scout.CompanyTree
	// Jobs holds the latest version of each job that is offered, or was mailed. A retired job is closed.
	Jobs map[scout.JobNum]*scout.JobVersion
	// Recheck holds pairs that have changed against the run's rules. RunKeywords has, for each job that was edited
	// since the run, the keywords that it had then.
	Recheck     *match.Recheck
	RunKeywords map[scout.JobNum]string
	Usage       Usage
}

// Recipient is a candidate at an address, with what holds for that address.
type Recipient struct {
	*scout.Mailbox
	Address string
	Num     scout.CandidateNum
	Arm     scout.Arm
	// InCohortList reports that the rollout's list names someone who has the address.
	InCohortList bool
	// MailedToday reports that another slot of the date has mailed the address. It is loaded only for someone
	// who has a Frequency.
	MailedToday bool
	// Activity may be nil if there is none.
	Activity *Activity
	// SoftBounces decide whether the address rests.
	SoftBounces SoftBounces
	// Past is mail to anyone at the address. It may leave out what the offered jobs are known to be clear of.
	Past []PastMail
	// Doubted has the jobs of this mail's earlier attempts that may have arrived. They keep their places in quotas.
	Doubted []scout.ScoredJob
}

// DecidePerson returns why the recipient gets no mail at all.
func (f *Facts) DecidePerson(r *Recipient) reason.Reason {
	if refusal := Consent(r.Mailbox, r.Num); refusal.Given() {
		return refusal
	}
	if resting := r.SoftBounces.Resting(f.Cooldown.Date); resting.Given() {
		return resting
	}
	if wait := f.decideChoice(r); wait.Given() {
		return wait
	}
	return f.LeftOut(r)
}

// DecideJob returns why a job may not go to the recipient, whatever else is in their mail.
func (f *Facts) DecideJob(r *Recipient, offer scout.ScoredJob) reason.Reason {
	job := f.Jobs[offer.Job]
	switch {
	case job == nil || !job.OpenAt(f.Now):
		return reason.Of(reason.JobClosed)
	case Blocks(r.Mailbox, &job.Job, f.Companies):
		return reason.Of(reason.Blocked)
	case Stopped(f.Rollout, job.CompanyID, f.Companies):
		return reason.Of(reason.EmployerStopped)
	}
	if settled := r.Activity.Settles(job.Num); settled.Given() {
		return settled
	}
	if rule := f.failedRule(r, job); rule != "" {
		return reason.Reason{Code: reason.NoLongerEligible, Name: string(rule)}
	}
	if cooldown := f.Cooldown.Decide(r.Past, job, f.Jobs); cooldown.Given() {
		return cooldown
	}
	if unsuited := DecideFit(offer.Fit, f.minFitOf(r)); unsuited.Given() {
		return unsuited
	}
	// A boost lifts no job past a rule.
	if max(offer.Score-job.BoostPoints(offer.Fit), 0) < f.MinScore {
		return reason.Reason{Code: reason.LowScore, Score: f.MinScore.String()}
	}
	return reason.Reason{}
}

// DecideFit returns why work that has a fit does not suit a person enough to be mailed.
func DecideFit(fit, least scout.Fit) reason.Reason {
	switch {
	case fit >= least:
		return reason.Reason{}
	case fit == scout.UnknownFit:
		return reason.Of(reason.TooLittleKnown)
	}
	return reason.Reason{Code: reason.LowFit, Limit: int(least)}
}

// failedRule returns a rule of eligibility that the pair has stopped meeting since the run.
func (f *Facts) failedRule(r *Recipient, job *scout.JobVersion) match.Rule {
	candidate := r.Member(r.Num)
	if candidate == nil || !f.Recheck.Needed(candidate, job) {
		return ""
	}
	keywords := job.Scout.Keywords
	if f.Recheck.Edited(job) {
		keywords = f.RunKeywords[job.Num]
	}
	return f.Recheck.Fails(candidate, &job.Job, keywords)
}

// Mail is the decision about one mail, at the moment that it would go.
type Mail struct {
	// Jobs are best first. There are none if Suppressed is given.
	Jobs       []scout.ScoredJob
	Suppressed reason.Reason
	// Dropped has the jobs that were considered and may not go.
	Dropped []JobDecision
}

// JobDecision says why one job is in a mail, or is not.
type JobDecision struct {
	Job    scout.JobNum
	Reason reason.Reason
}

// DecideMail fills a mail with the first of the offers that may go. Usage must not count this mail.
func (f *Facts) DecideMail(r *Recipient, offers []scout.ScoredJob) Mail {
	if bar := f.DecidePerson(r); bar.Given() {
		return Mail{Suppressed: bar}
	}
	if wait := f.decidePace(r, offers); wait.Given() {
		return Mail{Suppressed: wait}
	}
	if left := f.MailsLeft(); left.Valid && left.V == 0 {
		return Mail{Suppressed: f.CapReached()}
	}
	var mail Mail
	for _, offer := range offers {
		if len(mail.Jobs) == f.MailSize(r.Arm) {
			break
		}
		if obstacle := f.decideBeside(r, offer, mail.Jobs); obstacle.Given() {
			mail.Dropped = append(mail.Dropped, JobDecision{offer.Job, obstacle})
		} else {
			mail.Jobs = append(mail.Jobs, offer)
		}
	}
	if len(mail.Jobs) == 0 {
		mail.Suppressed = reason.Of(reason.NoJobLeft)
		if len(mail.Dropped) > 0 {
			mail.Suppressed = mail.Suppressed.Because(mail.Dropped[0].Reason)
		}
	}
	slices.SortStableFunc(mail.Jobs, func(a, b scout.ScoredJob) int { return int(b.Score - a.Score) })
	return mail
}

// decideBeside returns why a job may not join those that a mail has already.
func (f *Facts) decideBeside(r *Recipient, offer scout.ScoredJob, chosen []scout.ScoredJob) reason.Reason {
	if obstacle := f.DecideJob(r, offer); obstacle.Given() {
		return obstacle
	}
	job := f.Jobs[offer.Job]
	for _, other := range chosen {
		if f.Jobs[other.Job].CompanyID == job.CompanyID {
			return reason.Of(reason.SameEmployer)
		}
	}
	return f.decideQuotas(r, job)
}
