package scout

import "time"

// JobNum is the small, stable number that stands for a job's id in packed rows.
type JobNum = uint32

// Job is an opening and its employer's scout conditions. A zero time or an empty string is a missing value.
type Job struct {
	ID          string
	CompanyID   string
	CompanyName string
	Title       string
	Description string
	URL         string
	Closed      bool
	ClosesAt    time.Time
	// Message is the recruiter's words to the candidate.
	Message string

	Locations []string
	// SalaryMin and SalaryMax are always for a year. SalaryPeriod is the period that the employer gave them for.
	SalaryMin    Opt[int64]
	SalaryMax    Opt[int64]
	SalaryPeriod PayPeriod
	// Skills are preferred, not required: they only score.
	Skills []string

	DailyQuota   Opt[int]
	MonthlyQuota Opt[int]
	// Boost, from 0 to MaxBoost, moves the job up among those that suit a candidate.
	Boost Opt[float64]

	Occupations []string
	Industries  []string

	Scout Conditions
	// Preferred only scores. ScoutNot is a rule.
	Preferred, ScoutNot Categories

	// Own has the job's values and preferences in the platform's own fields, and OwnRules its rules on candidates.
	Own, OwnRules OwnValues
}

// Conditions say whom an employer wants to reach. One that is not set holds for everyone.
type Conditions struct {
	Occupations []string
	Industries  []string
	Skills      []string
	MinYears    Opt[float64]
	MaxYears    Opt[float64]
	ActiveDays  Opt[int]
	Keywords    string
}

// OpenAt reports whether the job takes candidates at t.
func (j *Job) OpenAt(t time.Time) bool {
	return !j.Closed && (j.ClosesAt.IsZero() || !t.After(j.ClosesAt))
}

// HasQuota reports whether the job has a daily or a monthly quota of its own.
func (j *Job) HasQuota() bool { return j.DailyQuota.Valid || j.MonthlyQuota.Valid }
