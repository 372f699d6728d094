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

	Locations []string
	SalaryMin Opt[int64]
	SalaryMax Opt[int64]
	// Skills are preferred, not required: they only score.
	Skills     []string
	DailyQuota Opt[int]

	Scout Conditions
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
