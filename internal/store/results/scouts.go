package results

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// Outcomes is a set of measures, such as Clicks and Applications.
type Outcomes uint16

// Has reports whether the set has a measure.
func (o Outcomes) Has(measure Measure) bool { return o&(1<<measure) != 0 }

// SentMail is a mail that counts in the totals, with what came of it.
type SentMail struct {
	Slot scout.SlotKey
	Run  scout.RunID
	// Day is the day of mailing, and Revision that of the records as they were mailed.
	Day       scout.Date
	Revision  int64
	Candidate scout.CandidateNum
	Arm       scout.Arm
	// Outcomes may have Unsubscribes, Bounces and Complaints.
	Outcomes Outcomes
	Scouts   []Scout
}

// Scout is one job of a mail.
type Scout struct {
	scout.ScoredJob
	// Place starts at 1. It is 0, as is the score, in a trial's slot that kept neither.
	Place int
	// Outcomes may have Clicks, Replies, Applications and Dismissals.
	Outcomes Outcomes
}

// EachMail brings the credits up to date, and visits the mails of some days that a ledger still has, the earliest
// slot first. It holds one slot in memory, and no query is open during a visit.
func (s *Store) EachMail(ctx context.Context, trial int64, from, to scout.Date, visit func(SentMail) error) error {
	if err := s.Update(ctx); err != nil {
		return err
	}
	list := s.realSlots
	if trial != 0 {
		list = s.trialSlots
	}
	slots, err := list(ctx)
	if err != nil {
		return err
	}
	for _, of := range slices.Backward(slots) {
		if of.Trial != trial || scout.Date(of.Earliest) > to || scout.Date(of.Latest) < from {
			continue
		}
		if err := s.eachMailOf(ctx, of, from, to, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) eachMailOf(ctx context.Context, of *slot, from, to scout.Date, visit func(SentMail) error) error {
	mails, err := s.mailsOf(ctx, of, nil)
	if err != nil {
		return err
	}
	outcomes := map[scout.Pair]Outcomes{}
	add := func(c credit) { outcomes[scout.Pair{Job: c.Job, Candidate: c.Candidate}] |= 1 << measureOf[c.Kind] }
	if err := sqldb.Each(ctx, s.db, add, selectCredits+`trial = ? AND slot_id = ?`, of.Trial, of.SlotID); err != nil {
		return err
	}
	for _, m := range mails {
		day := scout.Date(m.Day)
		if !m.sent() || len(m.Jobs) == 0 || day < from || day > to {
			continue
		}
		sent := SentMail{
			Slot: of.key(), Run: of.Run, Day: day, Revision: m.Revision, Candidate: m.Candidate, Arm: m.Arm,
			Outcomes: outcomes[scout.Pair{Candidate: m.Candidate}], Scouts: make([]Scout, len(m.Jobs)),
		}
		for i, job := range m.Jobs {
			sent.Scouts[i] = Scout{ScoredJob: job, Outcomes: outcomes[scout.Pair{Job: job.Job, Candidate: m.Candidate}]}
			if !of.PairsOnly {
				sent.Scouts[i].Place = i + 1
			}
		}
		if err := visit(sent); err != nil {
			return err
		}
	}
	return nil
}
