package masschange

import (
	"slices"
	"time"

	"scoutmail/internal/scout"
)

type (
	candidate = scout.Candidate
	job       = scout.Job
)

// unitFactor is more than any raise or cut in pay, and less than the months in a year.
const unitFactor = 5

// ChangesUnit reports whether pay moves so far that the two amounts cannot be in one unit.
func ChangesUnit(stored, wanted scout.Opt[int64]) bool {
	low, high := min(stored.V, wanted.V), max(stored.V, wanted.V)
	return low > 0 && high/low >= unitFactor
}

// emptied returns a check for each field that limits mail for as long as a record has a value in it.
func emptied[R any](records string, fields scout.Fields[R]) (checks []Check[R]) {
	for _, f := range fields {
		if !limitsMail(f) || slices.Contains(typesWithOwnChecks, f.Type) || f.Name == "frequency" {
			continue
		}
		if f.Role == scout.HasNone {
			checks = append(checks, lostRefusal(records, f))
			continue
		}
		has := f.IsSet
		if isLowerBound(f.Name) {
			has = func(record *R) bool { return f.Number(record).V > 0 }
		}
		checks = append(checks, Check[R]{
			Change: "lose it", Among: records + " with " + f.Name,
			Could: has,
			Shows: func(_, wanted *R) bool { return !has(wanted) },
		})
	}
	return checks
}

// limitsMail also counts the value of a declared field, if a record without one passes the other side's rules.
func limitsMail[R any](f *scout.Field[R]) bool {
	isValue := f.Declared != nil && f.Role == scout.Value && f.Type != scout.TypeNote
	return f.LimitsMail || isValue && f.Declared.BlankPasses()
}

// lostRefusal checks a list of refused labels. One that is spelled anew, or replaced by a label above it, is not lost.
func lostRefusal[R any](records string, f *scout.Field[R]) Check[R] {
	return Check[R]{
		Change: "lose a refusal", Among: records + " with " + f.Name,
		Could: f.IsSet,
		Shows: func(stored, wanted *R) bool {
			if f.At.Equal(stored, wanted) {
				return false
			}
			kept := map[string]bool{}
			for _, label := range f.List(wanted) {
				kept[f.Labels.Key(label)] = true
			}
			return slices.ContainsFunc(f.List(stored), func(label string) bool {
				return !slices.ContainsFunc(f.Labels.Lineage(label), func(key string) bool { return kept[key] })
			})
		},
	}
}

// typesWithOwnChecks are the types of field that can widen who is mailed in other ways than by being emptied.
var typesWithOwnChecks = []scout.FieldType{
	scout.TypeEmail, scout.TypeStatus, scout.TypeConsent, scout.TypeCompanyID, scout.TypeCompanyIDs,
}

// isLowerBound reports whether a field is the least that its record accepts. A lower bound of 0 is as good as none.
func isLowerBound(name string) bool {
	return name == "min_salary" || slices.ContainsFunc(scout.FieldConditions, func(c *scout.Condition) bool {
		return c.Min != nil && c.Min.Name == name
	})
}

// Candidates returns the checks of candidates. unsubscribedAt gives the time of someone's latest unsubscribe, or zero.
func Candidates(catalogue *scout.Catalogue, unsubscribedAt func(*candidate) time.Time) []Check[candidate] {
	hasConsent := func(c *candidate) bool { return !c.ConsentedAt.IsZero() }
	checks := []Check[candidate]{{
		Change: "lose a block", Among: "candidates with blocked_companies",
		Could: func(c *candidate) bool { return len(c.BlockedCompanies) > 0 },
		Shows: func(stored, wanted *candidate) bool {
			return len(wanted.Unavoided(stored.BlockedCompanies)) > 0
		},
	}, {
		Change: "no longer be kept from that employer", Among: "candidates with company_id",
		Could: func(c *candidate) bool { return c.CompanyID != "" },
		Shows: func(stored, wanted *candidate) bool {
			return stored.CompanyID != wanted.CompanyID && !slices.Contains(wanted.BlockedCompanies, stored.CompanyID)
		},
	}, {
		Change: "change address", Among: "candidates",
		Shows: func(stored, wanted *candidate) bool {
			return stored.Email != wanted.Email && scout.Address(stored.Email) != scout.Address(wanted.Email)
		},
	}, {
		Change: "have it moved later", Among: "candidates with consented_at",
		Could: hasConsent,
		// MySQL rounds to the microsecond, so the same time can come back a little later.
		Shows: func(stored, wanted *candidate) bool {
			return wanted.ConsentedAt.Round(time.Microsecond).After(stored.ConsentedAt)
		},
	}, {
		Change: "gain it", Among: "candidates without consented_at", Routine: true,
		Could: func(c *candidate) bool { return !hasConsent(c) },
		Shows: func(_, wanted *candidate) bool { return hasConsent(wanted) },
	}, {
		Change: "have that lifted by a later consented_at", Among: "candidates who unsubscribed", Routine: true,
		Could: func(c *candidate) bool {
			at := unsubscribedAt(c)
			return !at.IsZero() && !c.ConsentedAt.After(at)
		},
		Shows: func(stored, wanted *candidate) bool { return wanted.ConsentedAt.After(unsubscribedAt(stored)) },
	}, {
		Change: "become active", Among: "paused or withdrawn candidates", Routine: true,
		Could: func(c *candidate) bool { return c.Status != scout.StatusActive },
		Shows: func(_, wanted *candidate) bool { return wanted.Status == scout.StatusActive },
	}, {
		Change: "get mail more often", Among: "candidates with a daily or weekly frequency",
		Could: func(c *candidate) bool { return c.Frequency == scout.Daily || c.Frequency == scout.Weekly },
		Shows: func(stored, wanted *candidate) bool {
			return wanted.Frequency.Stricter(stored.Frequency) != wanted.Frequency
		},
	}, {
		Change: "have it change its unit", Among: "candidates with min_salary",
		Could: func(c *candidate) bool { return c.MinSalary.V > 0 },
		Shows: func(stored, wanted *candidate) bool { return ChangesUnit(stored.MinSalary, wanted.MinSalary) },
	}}
	return append(checks, emptied("candidates", catalogue.Candidates)...)
}

// Jobs returns the checks of jobs, as they stand at a time.
func Jobs(catalogue *scout.Catalogue, now time.Time) []Check[job] {
	checks := []Check[job]{{
		Change: "open again", Among: "closed jobs", Routine: true,
		Could: func(j *job) bool { return !j.OpenAt(now) },
		Shows: func(_, wanted *job) bool { return wanted.OpenAt(now) },
	}, {
		Change: "change company_id, which blocks go by", Among: "jobs",
		Shows: func(stored, wanted *job) bool { return stored.CompanyID != wanted.CompanyID },
	}, {
		Change: "have it change its unit", Among: "jobs with a salary",
		Could: func(j *job) bool { return j.SalaryMin.V > 0 || j.SalaryMax.V > 0 },
		Shows: func(stored, wanted *job) bool {
			return ChangesUnit(stored.SalaryMin, wanted.SalaryMin) || ChangesUnit(stored.SalaryMax, wanted.SalaryMax)
		},
	}}
	return append(checks, emptied("jobs", catalogue.Jobs)...)
}
