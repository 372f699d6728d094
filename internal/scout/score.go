package scout

import (
	"fmt"
	"math"
	"strconv"
)

// Score is how good a pair is, from 0 to 100, in ten-thousandths. Integers rank and add up the same everywhere.
type Score int32

// MaxScore is 100.
const MaxScore Score = 100 * scoreUnit

const scoreUnit = 10_000

func (s Score) String() string { return fmt.Sprintf("%d.%04d", s/scoreUnit, s%scoreUnit) }

// MarshalJSON writes the score on its scale of 0 to 100.
func (s Score) MarshalJSON() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalJSON is the inverse of MarshalJSON.
func (s *Score) UnmarshalJSON(text []byte) error {
	points, err := strconv.ParseFloat(string(text), 64)
	*s = Score(math.Round(points * scoreUnit))
	return err
}

// Float returns the score on its scale of 0 to 100.
func (s Score) Float() float64 { return float64(s) / scoreUnit }

// ScoredJob is an entry of a candidate's shortlist.
type ScoredJob struct {
	Job   JobNum
	Score Score
	// Fit is kept with a run's shortlists, and not with a mail's jobs.
	Fit Fit
}

// ScoredCandidate is a member of a job's audience.
type ScoredCandidate struct {
	Candidate CandidateNum
	Score     Score
	Fit       Fit
}
