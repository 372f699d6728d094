package scout

import (
	"fmt"
	"slices"

	"scoutmail/internal/reason"
)

// DeliveryState is where a planned mail stands.
type DeliveryState string

// A mail is pending until it ends in one of the other states.
const (
	Pending    DeliveryState = "pending"
	Sent       DeliveryState = "sent"
	Suppressed DeliveryState = "suppressed"
	Failed     DeliveryState = "failed"
	Expired    DeliveryState = "expired"
	// Unknown means that the relay may have taken the mail.
	Unknown DeliveryState = "unknown"
	// Bounced means that the relay took the mail, and it was then reported to have failed.
	Bounced DeliveryState = "bounced"
	// Cancelled is what operators call the expired mail of a cancelled slot. The ledger stores it as Expired.
	Cancelled DeliveryState = "cancelled"
)

// BounceCheck is how far the relay is believed, once it has called a pending mail's mailbox dead.
// Empty means that it has not.
type BounceCheck string

const (
	// BounceSuspected mail waits until the relay has been checked.
	BounceSuspected BounceCheck = "suspected"
	// BounceCredible mail is tried again, and a second refusal suppresses its address.
	BounceCredible BounceCheck = "credible"
	// BounceUnproven mail is tried again, and a second refusal only fails it.
	BounceUnproven BounceCheck = "unproven"
)

// Tally counts a slot's mails by state. Planned is the sum of the rest.
type Tally struct {
	Planned    int `json:"planned"`
	Pending    int `json:"pending"`
	Sent       int `json:"sent"`
	Suppressed int `json:"suppressed"`
	Failed     int `json:"failed"`
	Expired    int `json:"expired"`
	Unknown    int `json:"unknown"`
	Bounced    int `json:"bounced"`
}

// Add counts n mails in a state.
func (t *Tally) Add(state DeliveryState, n int) {
	t.Planned += n
	*map[DeliveryState]*int{
		Pending: &t.Pending, Sent: &t.Sent, Suppressed: &t.Suppressed,
		Failed: &t.Failed, Expired: &t.Expired, Unknown: &t.Unknown, Bounced: &t.Bounced,
	}[state] += n
}

func (t Tally) String() string {
	text := fmt.Sprintf("%d planned: %d pending, %d sent, %d suppressed, %d failed, %d expired, %d unknown",
		t.Planned, t.Pending, t.Sent, t.Suppressed, t.Failed, t.Expired, t.Unknown)
	if t.Bounced > 0 {
		text += fmt.Sprintf(", %d bounced", t.Bounced)
	}
	return text
}

// PlannedMail is one address's mail in a slot.
type PlannedMail struct {
	Candidate   CandidateNum
	CandidateID string
	Address     string
	// Jobs and Spares are best first. Spares take the place of jobs that must be dropped later.
	Jobs, Spares []ScoredJob
	// Spread are those of Jobs that were placed for their own exposure.
	Spread []ScoredJob
	Arm    Arm
	// Barred, if given, is why the mail is suppressed from the start.
	Barred reason.Reason
}

// HasJob reports whether a job is among some.
func HasJob(jobs []ScoredJob, num JobNum) bool {
	return slices.ContainsFunc(jobs, func(job ScoredJob) bool { return job.Job == num })
}
