package explain

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"scoutmail/internal/match"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func (s *subject) day(t time.Time) string { return scout.DateOf(t, s.zone).String() }

// conditionOf returns the condition of any rule but those about consent, blocks and the job being open.
func conditionOf(rule match.Rule) *scout.Condition {
	i := slices.IndexFunc(scout.FieldConditions, func(c *scout.Condition) bool { return c.Name == string(rule) })
	return scout.FieldConditions[i]
}

// asks returns the job's side of a rule, or no reason if the job sets no such condition.
func (s *subject) asks(rule match.Rule) reason.Reason {
	job := &s.job.Job
	switch {
	case rule == RuleOpen && job.Closed:
		return reason.Of(reason.AsksClosed)
	case rule == RuleOpen && !job.ClosesAt.IsZero():
		return reason.Reason{Code: reason.AsksUntil, Until: job.ClosesAt.In(s.zone).Format("2006-01-02 15:04")}
	case rule == RuleOpen:
		return reason.Of(reason.AsksOpen)
	case rule == match.RuleConsent:
		return reason.Of(reason.AsksConsent)
	case rule == match.RuleBlocks:
		return reason.Reason{Code: reason.AsksEmployer, Name: job.CompanyID}
	}
	return askedValue(conditionOf(rule), job, s.run.Date)
}

func askedValue(c *scout.Condition, job *scout.Job, today scout.Date) reason.Reason {
	switch {
	case c.Kind == scout.InRange:
		return askedRange(c.Bounds(job))
	case !c.Job.IsSet(job):
		return reason.Reason{}
	case c.Kind == scout.AnyOf:
		return askedList(reason.AsksAnyOf, c.Job.List(job))
	case c.Kind == scout.AllOf:
		return askedList(reason.AsksAllOf, c.Job.List(job))
	case c.Kind == scout.WithinDays:
		days := int(c.Job.Number(job).V)
		return reason.Reason{Code: reason.AsksSince, From: (today - scout.Date(days)).String(), Count: days}
	}
	return reason.Quote(c.Job.Text(job))
}

func askedList(code reason.Code, items []string) reason.Reason {
	if len(items) == 1 {
		return reason.Quote(items[0])
	}
	return reason.Reason{Code: code, Text: strings.Join(items, ", ")}
}

func askedRange(low, high scout.Opt[float64]) reason.Reason {
	switch {
	case low.Valid && high.Valid:
		return reason.Reason{Code: reason.AsksBetween, From: decimal(low.V), Until: decimal(high.V)}
	case low.Valid:
		return reason.Reason{Code: reason.AsksFrom, From: decimal(low.V)}
	case high.Valid:
		return reason.Reason{Code: reason.AsksUpTo, Until: decimal(high.V)}
	}
	return reason.Reason{}
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// has returns the candidate's side of a rule.
func (s *subject) has(rule match.Rule, c *scout.CandidateVersion, passed bool) reason.Reason {
	switch rule {
	case match.RuleConsent:
		return s.consentOf(&c.Candidate, passed)
	case match.RuleBlocks:
		return reason.Of(blockOf(&c.Candidate, s.job.CompanyID, passed))
	}
	condition := conditionOf(rule)
	if condition.Kind != scout.HasKeywords {
		return s.valueOf(condition, &c.Candidate)
	}
	if found := s.funnel.KeywordsHeld(c.Num); len(found) > 0 {
		return reason.Reason{Code: reason.HasKeywords, Text: strings.Join(found, ", ")}
	}
	return reason.Of(reason.HasNoKeywords)
}

func (s *subject) valueOf(condition *scout.Condition, c *scout.Candidate) reason.Reason {
	switch f := condition.Candidate; {
	case !f.IsSet(c):
		return reason.Of(reason.HasNoValue)
	case f.Type == scout.TypePay:
		return reason.Reason{Code: reason.HasLeastPay, Text: decimal(f.Number(c).V)}
	case condition.Kind == scout.InRange:
		return reason.Quote(decimal(f.Number(c).V))
	case condition.Kind == scout.WithinDays:
		return reason.Quote(s.day(f.Time(c)))
	default:
		return reason.Quote(strings.Join(f.List(c), ", "))
	}
}

func (s *subject) consentOf(c *scout.Candidate, passed bool) reason.Reason {
	code := reason.HasConsent
	switch {
	case c.ConsentedAt.IsZero():
		return reason.Of(reason.HasNoValue)
	case c.Status == scout.StatusPaused:
		code = reason.HasConsentButPaused
	case c.Status == scout.StatusWithdrawn:
		code = reason.HasConsentButWithdrawn
	case !passed:
		code = reason.HasConsentButOptedOut
	}
	return reason.Reason{Code: code, From: s.day(c.ConsentedAt)}
}

func blockOf(c *scout.Candidate, employer string, passed bool) reason.Code {
	switch {
	case passed:
		return reason.HasNoBlock
	case c.CompanyID == employer:
		return reason.HasThisEmployer
	case slices.Contains(c.BlockedCompanies, employer):
		return reason.HasBlockedCompany
	}
	return reason.HasOtherBlock
}
