package scout

// ConditionKind says how a Condition compares a job's fields with a candidate's.
type ConditionKind uint8

// The kinds of condition.
const (
	// AnyOf needs the candidate's list to have one of the labels or places in the job's list.
	AnyOf ConditionKind = iota + 1
	// AllOf needs the candidate's list to have every label in the job's list.
	AllOf
	// InRange needs the candidate's number to be at least the job's Min and at most its Max.
	InRange
	// WithinDays needs the candidate's time to be at most the job's number of days before the day of the run.
	WithinDays
	// HasKeywords needs the candidate's SearchText to satisfy the job's keywords.
	HasKeywords
	// NoneOf needs the candidate's list to have none of the labels in the job's list.
	NoneOf

	// In the other kinds, the candidate's field is the rule and the job's field is the value.

	// Accepts needs the job's list to have one of the labels in the candidate's list.
	Accepts
	// Refuses needs the job's list to have none of the labels in the candidate's list.
	Refuses
	// AcceptsAtLeast needs the job's number to be at least the candidate's.
	AcceptsAtLeast
	// AcceptsAtMost needs the job's number to be at most the candidate's.
	AcceptsAtMost
)

// Condition is a rule of eligibility that compares fields. If the side whose rule it is has not set it, every pair
// passes.
type Condition struct {
	// Name is the rule's name in explanations.
	Name string
	Kind ConditionKind
	// Job is the job's field. InRange has Min and Max in its place, one of which may be nil.
	Job, Min, Max *Field[Job]
	// Candidate is the candidate's field. It is nil for HasKeywords.
	Candidate *Field[Candidate]
	// BlankPasses says that a record with no value passes the other side's rule. Otherwise it fails.
	BlankPasses bool
}

// SetByCandidate reports whether the condition is a candidate's rule on a value of the job.
func (c *Condition) SetByCandidate() bool { return c.Kind >= Accepts }

// JobFields returns those of Job, Min and Max that the condition has.
func (c *Condition) JobFields() Fields[Job] {
	return Fields[Job]{c.Job, c.Min, c.Max}.Where(func(f *Field[Job]) bool { return f != nil })
}

// Bounds returns the ends of the range that a job sets for an InRange condition.
func (c *Condition) Bounds(job *Job) (low, high Opt[float64]) {
	if c.Min != nil {
		low = c.Min.Number(job)
	}
	if c.Max != nil {
		high = c.Max.Number(job)
	}
	return low, high
}
