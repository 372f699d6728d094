package ledger

import (
	"context"

	"scoutmail/internal/reason"
	"scoutmail/internal/scout"
	"scoutmail/internal/store/experiments"
	"scoutmail/internal/store/history"
)

// Ledger is where a slot's plan is written, and what planning and explaining read of other slots. It is the real
// one or a shadow trial's. The choice is made once, by Of, so nothing that uses a Ledger asks which it is.
type Ledger interface {
	// History is the mail that counts toward this ledger's cooldowns and quotas.
	History() *history.Store
	// CooldownDate returns the day on which cooldowns must be over, for a slot of a date.
	CooldownDate(date, today scout.Date) scout.Date
	// MailDay returns the day on which a slot of a date reaches people.
	MailDay(date, today scout.Date) scout.Date
	// MailCount counts a date's mails, for the daily cap.
	MailCount(ctx context.Context, date scout.Date) (int, error)
	// RevisionBy returns the latest revision that a slot up to a date was planned at, or 0.
	RevisionBy(ctx context.Context, date scout.Date) (int64, error)

	// SavePlan writes a slot's mails and decisions, unless it has them already.
	SavePlan(ctx context.Context, key scout.SlotKey, plan *Plan) error
	// PlannedSlots returns the slots that have a plan, by date and then in the order in which they were opened.
	PlannedSlots(ctx context.Context) ([]*scout.Slot, error)
	// Mails returns a slot's mails to some candidates, or to all if candidates is nil, without JobIDs.
	Mails(ctx context.Context, slot *scout.Slot, candidates []scout.CandidateNum) ([]Delivery, error)
	// Decisions returns what a slot's plan decided for some candidates. It is nil if the slot has no such record.
	Decisions(ctx context.Context, key scout.SlotKey, candidates []scout.CandidateNum) (Decided, error)
}

// realLedger is the number that stands for no trial.
const realLedger = 0

// Of returns the ledger of a shadow trial, or the real one for trial 0.
func (s *Store) Of(trial int64) Ledger {
	if trial == realLedger {
		return s
	}
	return &trialLedger{real: s, db: s.db, number: trial}
}

// Plan is a slot's mails, and what they were chosen from.
type Plan struct {
	Run *scout.Run
	// Revision is the revision whose mail history the plan has applied.
	Revision    int64
	JobsPerMail int
	Pacing      scout.Pacing
	// NotDue counts the candidates who are left for a later slot.
	NotDue int
	// Mails are in order of candidate, one to an address.
	Mails     []*scout.PlannedMail
	Decisions []DecisionPage
	// Experiment is nil for a slot that is in none.
	Experiment *experiments.Part
	// Hold, if given, is why the slot must wait for an operator.
	Hold reason.Reason
}

// History returns the real mail history.
func (s *Store) History() *history.Store { return history.New(s.db) }

// CooldownDate returns today if that is earlier than date, so that a date in the future ends no cooldown.
func (s *Store) CooldownDate(date, today scout.Date) scout.Date { return min(date, today) }

// MailDay returns today, whatever the slot's date.
func (s *Store) MailDay(_, today scout.Date) scout.Date { return today }
