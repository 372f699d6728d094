package scout

import (
	"crypto/sha256"
	"fmt"
	"time"

	"scoutmail/internal/reason"
)

// SlotKey names one day's slot.
type SlotKey struct {
	Date Date   `json:"date"`
	Name string `json:"name"`
}

func (k SlotKey) String() string { return k.Date.String() + " " + k.Name }

// SlotState is where a slot stands.
type SlotState string

// A slot waits for its match and plan, then sends. One that is abandoned was never planned, and may be started again.
const (
	SlotWaiting   SlotState = "waiting"
	SlotSending   SlotState = "sending"
	SlotFinished  SlotState = "finished"
	SlotCancelled SlotState = "cancelled"
	SlotAbandoned SlotState = "abandoned"
)

// Brake is what stops a slot from sending until an operator lifts it. Empty is nothing.
type Brake string

// A pause is lifted by resuming the slot, and a hold by releasing it.
const (
	Paused Brake = "paused"
	Held   Brake = "held"
	// HeldFirst is the hold on the first slot ever to go through a relay that reaches real people.
	HeldFirst Brake = "held-first"
)

// SlotOrder is something that an operator tells a slot to do.
type SlotOrder string

// The orders, as the command line and the audit log name them.
const (
	Pause   SlotOrder = "pause"
	Resume  SlotOrder = "resume"
	Release SlotOrder = "release"
	Cancel  SlotOrder = "cancel"
)

// Slot is one day's sending under one name.
type Slot struct {
	ID int64 `json:"-"`
	SlotKey
	State     SlotState     `json:"state"`
	Brake     Brake         `json:"brake,omitempty"`
	Reason    reason.Reason `json:"reason,omitzero"`
	OpenedAt  time.Time     `json:"opened_at"`
	ExpiresAt time.Time     `json:"expires_at"`
	// EndedAt is set once no mail is pending.
	EndedAt time.Time `json:"ended_at,omitzero"`
	// Hold is why the plan was held. It outlasts the brake, until a release covers all of the slot's mail.
	Hold reason.Reason `json:"hold,omitzero"`
	// Cancelled stays set while some of a cancelled slot's mail is redriven.
	Cancelled bool `json:"-"`
	// Redriven reports that the sources have not been checked since a redrive.
	Redriven bool `json:"-"`
	// RatesAccepted reports that an operator resumed the slot after it paused for its bounce or complaint rate.
	RatesAccepted bool `json:"-"`
	// Tag is random text that makes the slot's Message-IDs unique in the world.
	Tag string `json:"-"`

	// Run is 0 until the slot is planned. The plan left out all the mail history of Revision.
	Run         RunID     `json:"run,omitempty"`
	Revision    int64     `json:"-"`
	JobsPerMail int       `json:"-"`
	Cooldowns   Cooldowns `json:"-"`
	Pacing      Pacing    `json:"-"`
	// NotDue counts the candidates whom the plan left for a later slot. They have no mail in the ledger.
	NotDue int `json:"not_due"`
}

// Ended reports whether the slot has nothing left to do.
func (s *Slot) Ended() bool { return !s.EndedAt.IsZero() }

// MaySend reports whether the slot's state lets mail be claimed.
func (s *Slot) MaySend() bool { return s.State == SlotSending && s.Brake == "" && !s.Redriven }

// NeedsOperator reports whether the slot has a brake, and all the reasons for it are known.
func (s *Slot) NeedsOperator() bool { return s.Brake != "" && !s.Redriven }

// OperatorState returns the name that operators use for a state of the slot's ledger.
func (s *Slot) OperatorState(stored DeliveryState) DeliveryState {
	if s.Cancelled && stored == Expired {
		return Cancelled
	}
	return stored
}

// SplitExpired divides the slot's expired mail into what ran out, which is a problem, and what an operator cancelled.
func (s *Slot) SplitExpired(t Tally) (ranOut, cancelled int) {
	if s.Cancelled {
		return 0, t.Expired
	}
	return t.Expired, 0
}

// Status is the state in one word, brakes included.
func (s *Slot) Status() string {
	switch s.Brake {
	case Paused:
		return "paused"
	case Held, HeldFirst:
		return "held"
	}
	return string(s.State)
}

// Remedy returns the command that lifts the slot's brake.
func (s *Slot) Remedy() string {
	verb := "release"
	if s.Brake == Paused {
		verb = "resume"
	}
	return fmt.Sprintf("scoutmail slot %s --slot %s --date %s", verb, s.Name, s.Date)
}

// MailIDMark stands for the MailID in the setting bounce_address.
const MailIDMark = "{id}"

// MailID returns the id of a candidate's mail, which every attempt and redrive shares. It ties
// a bounce to its mail, so it is signed: one recipient's must not give away another's.
func (s *Slot) MailID(candidate CandidateNum) string {
	proof := sha256.Sum256(fmt.Appendf(nil, "%d-%d.%s", s.ID, candidate, s.Tag))
	return fmt.Sprintf("%d-%d.%x", s.ID, candidate, proof[:8])
}

// MessageID returns the Message-ID of a candidate's mail.
func (s *Slot) MessageID(candidate CandidateNum, domain string) string {
	return s.MailID(candidate) + "@" + domain
}

// ScoutID returns the stable id of one job in a candidate's mail.
func (s *Slot) ScoutID(candidate CandidateNum, job JobNum) string {
	return fmt.Sprintf("%d-%d-%d", s.ID, candidate, job)
}
