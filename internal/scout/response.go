package scout

import (
	"strconv"
	"strings"
	"time"
)

// ResponseKind is what a person did about a job. The manual calls a response an outcome.
type ResponseKind string

// The kinds of response.
const (
	Click   ResponseKind = "click"
	Reply   ResponseKind = "reply"
	Apply   ResponseKind = "apply"
	Dismiss ResponseKind = "dismiss"
)

// ScoutRef is what a scout id stands for.
type ScoutRef struct {
	// Slot is the id of a real slot. It is 0 where only the pair is known.
	Slot int64
	Pair
}

// ParseScoutID is the inverse of Slot.ScoutID.
func ParseScoutID(id string) (ref ScoutRef, ok bool) {
	parts := strings.Split(id, "-")
	var numbers [3]uint32
	if len(parts) != len(numbers) {
		return ref, false
	}
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 32)
		if err != nil || number == 0 {
			return ref, false
		}
		numbers[i] = uint32(number)
	}
	return ScoutRef{Slot: int64(numbers[0]), Pair: Pair{Candidate: numbers[1], Job: numbers[2]}}, true
}

// Response is one thing that a person did about a job.
type Response struct {
	ScoutRef
	Kind ResponseKind
	At   time.Time
}

// Responsiveness sums up one person's responses.
type Responsiveness struct {
	// LastInterest is the latest click, reply or application, or zero.
	LastInterest time.Time
	// Settled has the jobs that must never be mailed to them again, each with Apply or Dismiss.
	Settled map[JobNum]ResponseKind
}

// Arm is the side of an experiment that a mail was on. Mail outside any experiment has none.
type Arm string

// The arms.
const (
	NoArm     Arm = ""
	Control   Arm = "control"
	Treatment Arm = "treatment"
)
