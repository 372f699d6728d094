package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"scoutmail/internal/match"
	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
)

func (s *subject) day(t time.Time) string { return scout.DateOf(t, s.zone).String() }

// conditionOf returns a rule's condition. The rules about consent, blocks and the job being open have none.
func (s *subject) conditionOf(rule match.Rule) *scout.Condition {
	return s.catalogue.Condition(string(rule))
}

// isCandidates reports whether a rule is one that candidates set on a value of the job.
func (s *subject) isCandidates(rule match.Rule) bool {
	c := s.conditionOf(rule)
	return c != nil && c.SetByCandidate()
}

// isWorthShowing reports whether a pair's explanation lists a rule. A platform may have hundreds, so only the basic
// ones are listed when nobody has set them.
func (s *subject) isWorthShowing(rule match.Rule, c *scout.Candidate) bool {
	if s.isCandidates(rule) {
		return s.conditionOf(rule).Candidate.IsSet(c)
	}
	isRule := func(basic *scout.Condition) bool { return basic.Name == string(rule) }
	return s.asks(rule).Given() || slices.ContainsFunc(scout.FieldConditions, isRule)
}

// asks returns the job's side of a rule, or no reason if the job sets no such condition. For a candidate's rule, that
// side is the job's value.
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
	return askedValue(s.conditionOf(rule), job, s.run.Date)
}

func askedValue(c *scout.Condition, job *scout.Job, today scout.Date) reason.Reason {
	switch first := c.JobFields()[0]; {
	case c.SetByCandidate():
		return valueIn(c.Job, job)
	case c.Kind == scout.InRange && first.Declared == nil && first.Type != scout.TypePay:
		return askedYears(c.Bounds(job))
	case !first.IsSet(job):
		return reason.Reason{}
	case first.Type == scout.TypePay:
		return askedPay(job)
	case c.Kind == scout.HasKeywords:
		return reason.Quote(c.Job.Text(job))
	case c.Kind == scout.WithinDays:
		days := int(c.Job.Number(job).V)
		return reason.Reason{Code: reason.AsksSince, From: (today - scout.Date(days)).String(), Count: days}
	case c.Kind == scout.AllOf:
		return askedList(reason.AsksAllOf, c.Job, job)
	default:
		return ruleIn(first, job)
	}
}

// ruleIn returns the rule that a record of either side sets in a column.
func ruleIn[R any](f *scout.Field[R], record *R) reason.Reason {
	switch f.Role {
	case scout.HasNone:
		return named(reason.AsksNoneOf, f, record)
	case scout.AtLeast:
		return named(reason.AsksAtLeast, f, record)
	case scout.AtMost:
		return named(reason.AsksAtMost, f, record)
	}
	return askedList(reason.AsksAnyOf, f, record)
}

func askedList[R any](code reason.Code, f *scout.Field[R], record *R) reason.Reason {
	if len(f.Names(f.List(record), scout.English)) == 1 {
		code = reason.Quoted
	}
	return named(code, f, record)
}

// valueIn returns the labels, the level or the own number that a record has in a column.
func valueIn[R any](f *scout.Field[R], record *R) reason.Reason {
	if !f.IsSet(record) {
		return reason.Of(reason.HasNoValue)
	}
	return named(reason.Quoted, f, record)
}

// named returns a reason whose text is a column's items, by their names in each language.
func named[R any](code reason.Code, f *scout.Field[R], record *R) reason.Reason {
	return reason.Reason{
		Code:   code,
		Text:   strings.Join(f.Names(f.List(record), scout.English), ", "),
		TextJA: strings.Join(f.Names(f.List(record), scout.Japanese), "、"),
	}
}

// askedPay gives monthly or hourly pay as the employer wrote it, and as it is compared.
func askedPay(job *scout.Job) reason.Reason {
	code, yearly := reason.PaysMonthlyUpTo, job.SalaryMax.V
	switch cmp.Or(job.SalaryPeriod, scout.PerYear) {
	case scout.PerYear:
		return reason.Reason{Code: reason.AsksUpTo, Until: decimal(float64(yearly))}
	case scout.PerHour:
		code = reason.PaysHourlyUpTo
	}
	return reason.Reason{Code: code, Text: decimal(job.SalaryPeriod.Of(yearly)), Until: decimal(float64(yearly))}
}

func askedYears(low, high scout.Opt[float64]) reason.Reason {
	switch {
	case low.Valid && high.Valid:
		return reason.Reason{Code: reason.AsksYearsBetween, From: decimal(low.V), Until: decimal(high.V)}
	case low.Valid:
		return reason.Reason{Code: reason.AsksYearsFrom, From: decimal(low.V)}
	case high.Valid:
		return reason.Reason{Code: reason.AsksYearsUpTo, Until: decimal(high.V)}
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
	condition := s.conditionOf(rule)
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
	case condition.SetByCandidate():
		return ruleIn(f, c)
	case f.Type == scout.TypePay:
		return reason.Reason{Code: reason.HasLeastPay, Text: decimal(f.Number(c).V)}
	case condition.Kind == scout.InRange && f.Declared == nil:
		return reason.Reason{Code: reason.HasYears, Text: decimal(f.Number(c).V)}
	case condition.Kind == scout.WithinDays:
		return reason.Quote(s.day(f.Time(c)))
	default:
		return valueIn(f, c)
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
