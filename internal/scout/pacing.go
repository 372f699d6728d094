package scout

import (
	"errors"
	"slices"
)

// Pacing says what decides how often someone is mailed, within what they have chosen. Empty is PacingOff.
type Pacing string

// The values of the setting pacing.
const (
	// PacingAdaptive follows each person's activity, and the jobs that there are for them.
	PacingAdaptive Pacing = "adaptive"
	// PacingOff mails everyone who has something new, in every slot.
	PacingOff Pacing = "off"
)

// ParsePacing reads the setting.
func ParsePacing(text string) (Pacing, error) {
	if pacing := Pacing(text); pacing == PacingAdaptive || pacing == PacingOff {
		return pacing, nil
	}
	return "", errors.New("it must be adaptive or off")
}

// PacingDays is how many days of mail pacing looks back on, and so the longest gap that it can leave.
const PacingDays = 90

// Since returns the first day whose mail can bear on who is due today. With pacing off, only Weekly looks back.
func (p Pacing) Since(today Date) Date {
	if p == PacingAdaptive {
		return today - PacingDays + 1
	}
	return today - 6
}

// MaxPauseDays is the longest that a pause can last.
const MaxPauseDays = 365

// PauseEnd returns the first day after a pause that begins today, and whether a pause may be so long.
func PauseEnd(today Date, days int) (until Date, valid bool) {
	return today + Date(days), days >= 1 && days <= MaxPauseDays
}

// Frequencies lists them from the most mail to the least.
var Frequencies = []Frequency{EverySlot, Daily, Weekly}

// Valid reports whether f is one of the Frequencies.
func (f Frequency) Valid() bool { return slices.Contains(Frequencies, f) }

// MailChoice is what a person has chosen on the opt-out page, or through support, about when they are mailed.
type MailChoice struct {
	// Frequency is empty if they have set no limit.
	Frequency Frequency `json:"frequency,omitempty"`
	// PausedUntil is the first day after their pause, or 0.
	PausedUntil Date `json:"paused_until,omitzero"`
}

// Stricter returns the stricter of each part of two choices.
func (c MailChoice) Stricter(other MailChoice) MailChoice {
	return MailChoice{c.Frequency.Stricter(other.Frequency), max(c.PausedUntil, other.PausedUntil)}
}

// Mailing is a round of mail that reached someone.
type Mailing struct {
	Day Date
	// NewestJob is the highest job number that was in use then, so a job above it is newer. It is 0 if unknown.
	NewestJob JobNum
}

// Predates reports whether a job is known to have arrived after the mailing.
func (m Mailing) Predates(job JobNum) bool { return m.NewestJob != 0 && job > m.NewestJob }
