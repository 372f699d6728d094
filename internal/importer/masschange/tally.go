// Package masschange tells a broken feed from ordinary churn. It counts the changes that widen who may be mailed,
// or that send one person's mail to another, and judges each kind against the records that could show it.
package masschange

import "fmt"

// Check is one kind of change.
type Check[R any] struct {
	// Change and Among fill in "3 of the 5 AMONG would CHANGE".
	Change, Among string
	// Could reports whether a stored record is one that can show the change. Nil means that all can.
	Could func(stored *R) bool
	// Shows is only asked about those records.
	Shows func(stored, wanted *R) bool
	// Routine marks a change that a feed of the day's edits may show in every row that could show it.
	Routine bool
}

func (c *Check[R]) could(stored *R) bool { return c.Could == nil || c.Could(stored) }

// Finding is a change that is too common to be churn.
type Finding struct {
	Change string `json:"change"`
	Among  string `json:"among"`
	Count  int    `json:"count"`
	// Of counts the stored records that could show the change.
	Of int `json:"of"`
	// InARow is set where the share is small, but this many consecutive records show the change.
	InARow int `json:"in_a_row,omitempty"`
}

func (f Finding) String() string {
	text := fmt.Sprintf("%d of the %d %s would %s", f.Count, f.Of, f.Among, f.Change)
	if f.InARow > 0 {
		text += fmt.Sprintf(" (%d in a row)", f.InARow)
	}
	return text
}

const (
	// fewestRecords is the size below which shares mean nothing.
	fewestRecords = 10
	// longestRun is how many consecutive records show damage to one part of a large input.
	longestRun = 50
)

// isMass reports whether count is too many of those that could change. The more there are, the smaller the share
// that chance can explain.
func isMass(count, of int) bool {
	return count >= 4 && count*2 > of || count >= 10 && count*5 > of || count >= 100 && count*10 > of
}

type counts struct {
	could, shown int
	run, longest int
}

// Tally counts the changes of one input.
type Tally[R any] struct {
	checks []Check[R]
	counts []counts
}

// NewTally returns an empty tally.
func NewTally[R any](checks []Check[R]) *Tally[R] {
	return &Tally[R]{checks, make([]counts, len(checks))}
}

// Watches reports whether an edit shows any of the changes. It counts nothing.
func (t *Tally[R]) Watches(stored, wanted *R) bool {
	for i := range t.checks {
		if check := &t.checks[i]; check.could(stored) && check.Shows(stored, wanted) {
			return true
		}
	}
	return false
}

// Add counts a row about a stored record. Rows must come in the input's order, unchanged ones too.
func (t *Tally[R]) Add(stored, wanted *R) {
	for i := range t.checks {
		check, n := &t.checks[i], &t.counts[i]
		if !check.could(stored) {
			continue
		}
		n.could++
		if !check.Shows(stored, wanted) {
			n.run = 0
			continue
		}
		n.shown++
		n.run++
		if !check.Routine {
			n.longest = max(n.longest, n.run)
		}
	}
}

// Findings judges the input. A partial input lists only what changed, so shares are taken of all stored records,
// which eachStored visits. It is not called for an input that is plainly ordinary.
func (t *Tally[R]) Findings(eachStored func(visit func(*R)) error) ([]Finding, error) {
	var suspects []int
	for i, n := range t.counts {
		if isMass(n.shown, n.could) || n.longest >= longestRun {
			suspects = append(suspects, i)
		}
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	records, could := 0, make([]int, len(t.checks))
	err := eachStored(func(stored *R) {
		records++
		for _, i := range suspects {
			if t.checks[i].could(stored) {
				could[i]++
			}
		}
	})
	if err != nil || records < fewestRecords {
		return nil, err
	}
	var findings []Finding
	for _, i := range suspects {
		check, n := &t.checks[i], t.counts[i]
		found := Finding{Change: check.Change, Among: check.Among, Count: n.shown, Of: max(could[i], n.could)}
		if !isMass(found.Count, found.Of) {
			if n.longest < longestRun {
				continue
			}
			found.InARow = n.longest
		}
		findings = append(findings, found)
	}
	return findings, nil
}
