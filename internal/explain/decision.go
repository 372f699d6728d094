package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
)

// Outcome is what decided whether a pair was mailed: one of these, or the state of its delivery.
type Outcome string

// Why a pair is in no mail.
const (
	Ineligible Outcome = "ineligible"
	OptedOut   Outcome = "opted_out"
	Cooldown   Outcome = "cooldown"
	Outranked  Outcome = "outranked"
	Quota      Outcome = "quota"
	LowScore   Outcome = "low_score"
	// Withheld is a closing, a block or a rejected row that came after the match.
	Withheld Outcome = "withheld"
	// Held back by an operator: see scout.Rollout.
	NotAllowed      Outcome = "allowlist"
	OutsideCohort   Outcome = "cohort"
	DailyCap        Outcome = "daily_cap"
	EmployerStopped Outcome = "employer_stopped"
	EmployerQuota   Outcome = "employer_quota"
	// SharedAddress is a pair whose job went to another candidate at the same address.
	SharedAddress Outcome = "shared_address"
	// Waiting is a shortlisted pair whose day has had no slot yet.
	Waiting Outcome = "waiting"
)

// Decision is an outcome, and the facts behind it in a sentence.
type Decision struct {
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
}

func decision(outcome Outcome, format string, args ...any) Decision {
	return Decision{outcome, fmt.Sprintf(format, args...)}
}

// file is what the ledger and the records say now of a pair.
type file struct {
	*subject
	pair *Pair
	// mails went, or were to go, to the candidate's address. They are newest first.
	mails []ledger.SlotMail
	jobs  map[scout.JobNum]*scout.Job
}

func (e *Explainer) decide(ctx context.Context, s *subject, c *scout.CandidateVersion, p *Pair, shortlist []scout.ScoredJob) (d Decision, err error) {
	f, nums := &file{subject: s, pair: p}, []scout.JobNum{s.job.Num}
	revision, err := e.store.Revision(ctx)
	if err != nil {
		return d, err
	}
	address := scout.Address(c.Email)
	now, err := e.present(ctx, s.run, revision, []string{address}, []scout.Pair{{Job: s.job.Num, Candidate: c.Num}})
	if err != nil {
		return d, err
	}
	if f.mails, err = e.mailsTo(ctx, s.run, c, now.boxes[address]); err != nil {
		return d, err
	}
	for _, mail := range f.mails {
		for _, job := range mail.Jobs {
			nums = append(nums, job.Job)
		}
	}
	if len(shortlist) > 0 {
		nums = append(nums, shortlist[len(shortlist)-1].Job)
	}
	if f.jobs, err = e.store.Records.JobTerms(ctx, nums); err != nil {
		return d, err
	}
	return f.decide(c, shortlist, now), nil
}

func (f *file) decide(c *scout.CandidateVersion, shortlist []scout.ScoredJob, now *present) Decision {
	for _, mail := range f.mails {
		if mail.Slot.Date >= f.run.Date && indexOfJob(mail.Jobs, f.job.Num) >= 0 {
			return f.delivery(mail)
		}
	}
	switch box := now.boxes[scout.Address(c.Email)]; {
	case !f.pair.Eligible:
		return f.ineligible(c)
	case box.Outside == scout.NotAllowed:
		return decision(NotAllowed, "the address is %s", box.Outside)
	case box.Outside != "":
		return decision(OutsideCohort, "the address is %s", box.Outside)
	case now.Rollout.Stops(f.jobs[f.job.Num].CompanyID, now.companies):
		return decision(EmployerStopped, "an operator has stopped the employer, or a company above it")
	case f.pair.Rank == 0:
		return f.notShortlisted(shortlist)
	}
	return f.notChosen(c, now)
}

func (f *file) delivery(mail ledger.SlotMail) Decision {
	d := decision(Outcome(mail.State), "in the mail of %s", mail.Slot.SlotKey)
	if mail.Reason != "" {
		d.Detail += ": " + mail.Reason
	}
	if f.pair.Rank == 0 && mail.Slot.Run == f.run.ID {
		d.Detail += "; it is not on the shortlist, and was added because the job had reached few"
	}
	return d
}

func (f *file) ineligible(c *scout.CandidateVersion) Decision {
	var failed []string
	for _, verdict := range f.pair.Rules {
		if !verdict.Passed {
			failed = append(failed, string(verdict.Rule))
		}
	}
	switch {
	case c.Status != scout.StatusActive:
		return decision(OptedOut, "the candidate is %s", c.Status)
	case slices.Contains(failed, string(match.RuleConsent)) && !c.ConsentedAt.IsZero():
		return decision(OptedOut, "the candidate had opted out, or their address was suppressed")
	case len(failed) == 0:
		return decision(Ineligible, "the job was left out of the run: %s", f.Dead)
	}
	return decision(Ineligible, "fails %s", strings.Join(failed, ", "))
}

// notShortlisted is about an eligible pair. Shortlists are exact, so if it was good enough, it was in a cooldown.
func (f *file) notShortlisted(shortlist []scout.ScoredJob) Decision {
	if d, ok := f.cooldown(f.run.Date); ok {
		return d
	}
	if len(shortlist) == f.run.Settings.ShortlistSize {
		if last := shortlist[len(shortlist)-1]; last.Score > f.pair.Score || last.Score == f.pair.Score && f.jobs[last.Job].ID < f.job.ID {
			return decision(Outranked, "the %d jobs on the shortlist rank higher; the last scores %s", len(shortlist), last.Score)
		}
	}
	c := f.run.Settings.Cooldowns
	return decision(Cooldown, "mail history has this job within %d days, or its employer within %d", c.PairDays, c.EmployerDays)
}

// cooldown looks in the ledger for a mail that keeps the job out of a day.
func (f *file) cooldown(date scout.Date) (Decision, bool) {
	c := f.run.Settings.Cooldowns
	var employer Decision
	for _, mail := range f.mails {
		if !reached(mail) {
			continue
		}
		for _, job := range mail.Jobs {
			switch day := mail.MailedOn; {
			case job.Job == f.job.Num && day >= c.PairsSince(date):
				return decision(Cooldown, "mailed on %s, and not again before %s", day, day+scout.Date(c.PairDays)), true
			case employer.Outcome == "" && f.jobs[job.Job].CompanyID == f.job.CompanyID && day >= c.EmployersSince(date):
				employer = decision(Cooldown, "the employer's job %s was mailed on %s, so it may not reach the candidate before %s",
					f.jobs[job.Job].ID, day, day+scout.Date(c.EmployerDays))
			}
		}
	}
	return employer, employer.Outcome != ""
}

// notChosen is about a shortlisted pair that is in no mail.
func (f *file) notChosen(c *scout.CandidateVersion, now *present) Decision {
	box, used := now.boxes[scout.Address(c.Email)], now.Mailed[f.job.Num]
	job, barred := f.jobs[f.job.Num], box.Bars(c.Num)
	cooldown, cooling := f.cooldown(now.coolingDate)
	left, limited := now.Employers[job.CompanyID]
	unmailed := len(f.mails) == 0 || f.mails[0].Slot.Date < f.run.Date
	switch {
	case barred != "" && slices.ContainsFunc(box.OptOuts, func(o scout.OptOut) bool { return o.Bars(c.ConsentedAt) }):
		return decision(OptedOut, "since the match: %s", barred)
	case barred != "":
		return decision(Withheld, "%s", barred)
	case !job.OpenAt(time.Now()):
		return decision(Withheld, "the job has closed since the match")
	case box.Blocks(job, now.companies):
		return decision(Withheld, "blocked or excluded since the match")
	case f.pair.Score < now.minScore:
		return decision(LowScore, "it scores below min_score, which is %s", now.minScore)
	case now.cooled[scout.Pair{Job: f.job.Num, Candidate: c.Num}]:
		return decision(Cooldown, "history imported since the match has this job or its employer")
	case job.DailyQuota.Valid && used >= job.DailyQuota.V:
		return decision(Quota, "the job's daily_quota of %d went to other candidates", job.DailyQuota.V)
	case limited && left <= 0:
		return decision(EmployerQuota, "the employer's daily quota of %d went to other candidates", now.Rollout.Employers[job.CompanyID].DailyQuota.V)
	case cooling:
		return cooldown
	case unmailed && now.Mails.Valid && now.Mails.V == 0:
		return decision(DailyCap, "the daily cap of %d mails went to other candidates", now.Rollout.DailyCap.V)
	case unmailed:
		return decision(Waiting, "number %d on the shortlist; no slot of %s has planned a mail for the candidate", f.pair.Rank, f.run.Date)
	}
	var chosen []string
	for _, other := range f.mails[0].Jobs {
		name := f.jobs[other.Job].ID
		if f.mails[0].State != scout.Shadowed {
			name += fmt.Sprintf(" (%s)", other.Score)
		}
		chosen = append(chosen, name)
	}
	return decision(Outranked, "the mail of %s has %s", f.mails[0].Slot.SlotKey, strings.Join(chosen, ", "))
}
