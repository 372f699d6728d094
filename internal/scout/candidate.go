package scout

import "time"

// CandidateNum is the small, stable number that stands for a candidate's id in bitmaps and packed rows.
type CandidateNum = uint32

// Locale is the language of a candidate's mail. Empty means Japanese.
type Locale string

// The languages that mail is written in.
const (
	Japanese Locale = "ja"
	English  Locale = "en"
)

// Candidate is a person who may be scouted. A zero time or an empty string is a missing value.
type Candidate struct {
	ID           string
	Email        string
	Name         string
	Locale       Locale
	Status       Status
	Frequency    Frequency
	ConsentedAt  time.Time
	LastActiveAt time.Time

	Title       string
	Resume      string
	Occupations []string
	Industries  []string
	Skills      []string
	Years       Opt[float64]

	Locations        []string
	MinSalary        Opt[int64]
	CompanyID        string
	BlockedCompanies []string

	// Wanted only scores. Accepted and Refused are rules.
	Wanted, Accepted, Refused Categories

	// Own has the candidate's values and preferences in the platform's own fields, and OwnRules their rules on jobs.
	Own, OwnRules OwnValues
}

// Categories are some labels of each of the two fields that both sides have.
type Categories struct{ Occupations, Industries []string }

// Avoids lists the companies that must never reach the candidate.
func (c *Candidate) Avoids() []string {
	if c.CompanyID == "" {
		return c.BlockedCompanies
	}
	return append([]string{c.CompanyID}, c.BlockedCompanies...)
}

// SearchText is the text in which keywords are searched for. No phrase may span two of its items.
func (c *Candidate) SearchText() []string {
	return append([]string{c.Title, c.Resume}, c.Skills...)
}
