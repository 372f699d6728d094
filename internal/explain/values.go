package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"scoutmail/internal/match"
	"scoutmail/internal/scout"
)

const notGiven = "not given"

func list(prefix string, items []string) string {
	if len(items) < 2 {
		prefix = ""
	}
	return prefix + strings.Join(items, ", ")
}

func optional[T comparable](format string, value scout.Opt[T]) string {
	if !value.Valid {
		return ""
	}
	return fmt.Sprintf(format, value.V)
}

func (s *subject) day(t time.Time) string { return scout.DateOf(t, s.zone).String() }

// asks returns the job's side of a rule, or "" if it sets no such condition.
func (s *subject) asks(rule match.Rule) string {
	job, conditions := s.job, &s.job.Scout
	switch rule {
	case RuleOpen:
		if job.Closed {
			return "closed"
		}
		if !job.ClosesAt.IsZero() {
			return "until " + job.ClosesAt.In(s.zone).Format("2006-01-02 15:04")
		}
		return "open"
	case match.RuleConsent:
		return "consent, and no opt-out"
	case match.RuleBlocks:
		return "employer " + job.CompanyID
	case match.RuleLocations:
		return list("any of ", job.Locations)
	case match.RuleSalary:
		return optional("up to %d", job.SalaryMax)
	case match.RuleOccupations:
		return list("any of ", conditions.Occupations)
	case match.RuleIndustries:
		return list("any of ", conditions.Industries)
	case match.RuleSkills:
		return list("all of ", conditions.Skills)
	case match.RuleYears:
		return strings.TrimSpace(optional("from %v", conditions.MinYears) + optional(" up to %v", conditions.MaxYears))
	case match.RuleActivity:
		if !conditions.ActiveDays.Valid {
			return ""
		}
		return fmt.Sprintf("since %s (%d days)", s.run.Date-scout.Date(conditions.ActiveDays.V), conditions.ActiveDays.V)
	}
	return conditions.Keywords
}

// has returns the candidate's side of a rule.
func (s *subject) has(rule match.Rule, c *scout.CandidateVersion, passed bool) string {
	var value string
	switch rule {
	case match.RuleConsent:
		if !c.ConsentedAt.IsZero() {
			value = "consented " + s.day(c.ConsentedAt)
			if c.Status != scout.StatusActive {
				value += ", but " + c.Status.String()
			} else if !passed {
				value += ", but opted out or suppressed"
			}
		}
	case match.RuleBlocks:
		value = s.block(c, passed)
	case match.RuleLocations:
		value = list("", c.Locations)
	case match.RuleSalary:
		value = optional("at least %d", c.MinSalary)
	case match.RuleOccupations:
		value = list("", c.Occupations)
	case match.RuleIndustries:
		value = list("", c.Industries)
	case match.RuleSkills:
		value = list("", c.Skills)
	case match.RuleYears:
		value = optional("%v", c.Years)
	case match.RuleActivity:
		if !c.LastActiveAt.IsZero() {
			value = s.day(c.LastActiveAt)
		}
	case match.RuleKeywords:
		value = "has " + cmp.Or(list("", s.sieve.KeywordsHeld(c.Num)), "none of the words")
	}
	return cmp.Or(value, notGiven)
}

func (s *subject) block(c *scout.CandidateVersion, passed bool) string {
	switch {
	case passed:
		return "no block"
	case c.CompanyID == s.job.CompanyID:
		return "works there"
	case slices.Contains(c.BlockedCompanies, s.job.CompanyID):
		return "in blocked_companies"
	}
	return "an exclusion, or a block of the employer or its parent, covers this address"
}
