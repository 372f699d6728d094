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

// emptied is the check of a value that limits mail for as long as a record has it.
func emptied[R any](records, field string, has func(*R) bool) Check[R] {
	return Check[R]{
		Change: "lose it", Among: records + " with " + field,
		Could: has,
		Shows: func(_, wanted *R) bool { return !has(wanted) },
	}
}

// Candidates returns the checks of candidates. unsubscribedAt gives the time of someone's latest unsubscribe, or zero.
func Candidates(unsubscribedAt func(*candidate) time.Time) []Check[candidate] {
	hasConsent := func(c *candidate) bool { return !c.ConsentedAt.IsZero() }
	hasPay := func(c *candidate) bool { return c.MinSalary.V > 0 }
	return []Check[candidate]{{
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
		Change: "have it change its unit", Among: "candidates with min_salary",
		Could: hasPay,
		Shows: func(stored, wanted *candidate) bool { return ChangesUnit(stored.MinSalary, wanted.MinSalary) },
	},
		emptied("candidates", "min_salary", hasPay),
		emptied("candidates", "locations", func(c *candidate) bool { return len(c.Locations) > 0 }),
	}
}

// Jobs returns the checks of jobs, as they stand at a time.
func Jobs(now time.Time) []Check[job] {
	return []Check[job]{{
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
	},
		emptied("jobs", "salary_max", func(j *job) bool { return j.SalaryMax.Valid }),
		emptied("jobs", "closes_at", func(j *job) bool { return !j.ClosesAt.IsZero() }),
		emptied("jobs", "daily_quota", func(j *job) bool { return j.DailyQuota.Valid }),
		emptied("jobs", "locations", func(j *job) bool { return len(j.Locations) > 0 }),
		emptied("jobs", "scout_occupations", func(j *job) bool { return len(j.Scout.Occupations) > 0 }),
		emptied("jobs", "scout_industries", func(j *job) bool { return len(j.Scout.Industries) > 0 }),
		emptied("jobs", "scout_skills", func(j *job) bool { return len(j.Scout.Skills) > 0 }),
		emptied("jobs", "scout_min_years", func(j *job) bool { return j.Scout.MinYears.V > 0 }),
		emptied("jobs", "scout_max_years", func(j *job) bool { return j.Scout.MaxYears.Valid }),
		emptied("jobs", "scout_active_days", func(j *job) bool { return j.Scout.ActiveDays.Valid }),
		emptied("jobs", "scout_keywords", func(j *job) bool { return j.Scout.Keywords != "" }),
	}
}

// Companies returns the checks of how companies are grouped.
func Companies() []Check[scout.Affiliation] {
	return []Check[scout.Affiliation]{{
		Change: "lose or change it", Among: "companies with parent_id",
		Could: func(a *scout.Affiliation) bool { return a.ParentID != "" },
		Shows: func(stored, wanted *scout.Affiliation) bool { return stored.ParentID != wanted.ParentID },
	}}
}
