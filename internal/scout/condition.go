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
)

// Condition is a rule of eligibility that compares fields. If a job sets none of the condition's fields, every
// candidate passes.
type Condition struct {
	// Name is the rule's name in explanations.
	Name string
	Kind ConditionKind
	// Job is the job's field. InRange has Min and Max in its place, one of which may be nil.
	Job, Min, Max *Field[Job]
	// Candidate is the candidate's field. It is nil for HasKeywords.
	Candidate *Field[Candidate]
	// BlankPasses says that a candidate with no value passes. Otherwise such a candidate fails.
	BlankPasses bool
}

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
