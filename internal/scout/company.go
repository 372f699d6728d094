package scout

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ListSeparators separate the items of a list written as text. No company's id contains one.
const ListSeparators = "|;,、｜；，､\n"

// CheckCompanyID reports why trimmed text is not the id of one company.
func CheckCompanyID(id string) error {
	badLength := id == "" || utf8.RuneCountInString(id) > MaxIDLength
	if badLength || strings.ContainsAny(id, ListSeparators) || strings.ContainsFunc(id, unicode.IsControl) {
		return errors.New("that is not the id of one company")
	}
	return nil
}

// CompanyTree maps a company's id to its parent's.
type CompanyTree map[string]string

// Lineage returns the company and its ancestors, nearest first. A block on any of them covers the company.
func (t CompanyTree) Lineage(company string) []string {
	lineage := []string{company}
	for parent := t[company]; parent != "" && len(lineage) <= len(t); parent = t[parent] {
		lineage = append(lineage, parent)
	}
	return lineage
}

// Covers reports whether named holds for the company or for one of its ancestors.
func (t CompanyTree) Covers(company string, named func(id string) bool) bool {
	// Counting the steps ends the walk even in a cycle.
	for steps := 0; company != "" && steps <= len(t); steps++ {
		if named(company) {
			return true
		}
		company = t[company]
	}
	return false
}

// Affiliation puts a company under a parent, or under none.
type Affiliation struct {
	CompanyID string
	ParentID  string
}

var errCompanyCycle = errors.New("parent_id: the company would be its own ancestor")

// Apply sets a company's parent, unless that would make a cycle, and reports what changed.
func (t CompanyTree) Apply(a Affiliation) Outcome {
	before := t[a.CompanyID]
	if before == a.ParentID {
		return Outcome{Change: Unchanged}
	}
	if slices.Contains(t.Lineage(a.ParentID), a.CompanyID) {
		return Outcome{Change: Rejected, Err: errCompanyCycle}
	}
	t[a.CompanyID] = a.ParentID
	if before == "" {
		return Outcome{Change: Added}
	}
	return Outcome{Change: Updated}
}
