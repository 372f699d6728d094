package results

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

const (
	outcomesPerStep = 20_000
	// optOutDays is how long after a mail an opt-out is still put down to it.
	optOutDays = 30
)

// outcome is a row of outcomes.
type outcome struct {
	outcomeKey
	Day       sqldb.DateColumn `db:"day"`
	NamedSlot int64            `db:"named_slot"`

	// cause is the latest mail that can have led to it, once that is found.
	cause *mail
}

func (o *outcome) isOptOut() bool { return o.Job == 0 }

// mayFollow reports whether the outcome's mail may be in a slot.
func (o *outcome) mayFollow(s *slot) bool {
	switch {
	case o.NamedSlot != 0:
		return s.slotRef == slotRef{SlotID: o.NamedSlot}
	case o.isOptOut() && s.Date < o.Day-optOutDays:
		return false
	}
	return s.Earliest <= o.Day
}

// follows reports whether one of its person's mails can have led to the outcome.
func (o *outcome) follows(m *mail) bool {
	mayHaveArrived := m.sent() || m.State == ledger.Claimed || m.State == scout.Unknown
	switch {
	case o.NamedSlot == 0 && min(m.Day, m.slot.Date) > o.Day:
		return false
	case o.isOptOut():
		return mayHaveArrived || m.State == scout.Failed && measureOf[o.Kind] == Bounces
	}
	return mayHaveArrived && scout.HasJob(m.Jobs, o.Job)
}

// credit is one count in the totals, however many outcomes repeat it.
type credit struct {
	slotRef
	Candidate scout.CandidateNum `db:"candidate"`
	Job       scout.JobNum       `db:"job"`
	Kind      scout.ResponseKind `db:"kind"`
}

const selectCredits = `SELECT trial, slot_id, candidate, job, kind FROM outcomes WHERE state = 'credited' AND `

// credit finds the mail of each new outcome, and counts those that are the first of their kind for it.
func (s *Store) credit(ctx context.Context, _ *cursors) (more bool, err error) {
	// The lock keeps the write below from bringing back what an erasure has just deleted.
	outcomes, err := sqldb.Select[*outcome](ctx, s.db, `SELECT candidate, job, kind, at, day, named_slot
		FROM outcomes FORCE INDEX (by_state) WHERE state = 'new' ORDER BY day LIMIT ? FOR UPDATE`, outcomesPerStep)
	if err != nil || len(outcomes) == 0 {
		return false, err
	}
	if err := s.findCauses(ctx, outcomes); err != nil {
		return false, err
	}
	counted := map[credit]bool{}
	if err := sqldb.Each(ctx, s.db, func(c credit) { counted[c] = true },
		selectCredits+`candidate IN (?)`, candidatesOf(outcomes)); err != nil {
		return false, err
	}
	var events []event
	write := sqldb.NewBulk(ctx, s.db, `INSERT INTO outcomes (candidate, job, kind, at, day, state, trial, slot_id)`,
		`AS new ON DUPLICATE KEY UPDATE state = new.state, trial = new.trial, slot_id = new.slot_id`)
	for _, o := range outcomes {
		state, c := "unmatched", credit{Candidate: o.Candidate, Job: o.Job, Kind: o.Kind}
		// A response to a mail that is not recorded as sent waits until it is.
		if o.cause != nil && (o.cause.sent() || o.isOptOut()) {
			state, c.slotRef = "credited", o.cause.slot.slotRef
			if !counted[c] {
				counted[c] = true
				events = append(events, event{mail: o.cause, measure: measureOf[o.Kind], job: o.Job})
			}
		}
		write.Add(o.Candidate, o.Job, string(o.Kind), o.At, scout.Date(o.Day).String(), state, c.Trial, c.SlotID)
	}
	if err := write.Flush(); err != nil {
		return false, err
	}
	return len(outcomes) == outcomesPerStep, s.count(ctx, events)
}

func candidatesOf(outcomes []*outcome) []scout.CandidateNum {
	candidates := make([]scout.CandidateNum, len(outcomes))
	for i, o := range outcomes {
		candidates[i] = o.Candidate
	}
	return candidates
}

// findCauses looks for a response's mail in the trial first. It looks for an opt-out's in real mail first, since
// a trial's mail annoys nobody.
func (s *Store) findCauses(ctx context.Context, outcomes []*outcome) error {
	trial, err := s.trialSlots(ctx)
	if err != nil {
		return err
	}
	sent, err := s.realSlots(ctx)
	if err != nil {
		return err
	}
	byIsOptOut := map[bool][]*outcome{}
	for _, o := range outcomes {
		byIsOptOut[o.isOptOut()] = append(byIsOptOut[o.isOptOut()], o)
	}
	if err := s.search(ctx, slices.Concat(trial, sent), byIsOptOut[false]); err != nil {
		return err
	}
	return s.search(ctx, slices.Concat(sent, trial), byIsOptOut[true])
}

// search reads slots in order, and asks each only about the outcomes that still have no cause. Most outcomes come
// within days of their mail, so the older slots are asked little.
func (s *Store) search(ctx context.Context, slots []*slot, outcomes []*outcome) error {
	for _, of := range slots {
		waiting := slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool {
			return o.cause != nil || !o.mayFollow(of)
		})
		if len(waiting) == 0 {
			continue
		}
		mails, err := s.mailsOf(ctx, of, candidatesOf(waiting))
		if err != nil {
			return err
		}
		byCandidate := make(map[scout.CandidateNum]*mail, len(mails))
		for i := range mails {
			byCandidate[mails[i].Candidate] = &mails[i]
		}
		for _, o := range waiting {
			if m := byCandidate[o.Candidate]; m != nil && o.follows(m) {
				// A copy lets the slot's other mails be freed.
				o.cause = new(*m)
			}
		}
	}
	return nil
}

// MostUnmatched is where Unmatched stops counting.
const MostUnmatched = 100_000

// Unmatched counts the stored responses of a query's days that belong to no mail that was sent.
func (s *Store) Unmatched(ctx context.Context, q Query) (count int, err error) {
	from, to := q.within(0, scout.LastDate)
	err = s.db.GetContext(ctx, &count, `SELECT COUNT(*) FROM (SELECT 1 FROM outcomes FORCE INDEX (by_state)
		WHERE state = 'unmatched' AND day BETWEEN ? AND ? AND job <> 0 LIMIT ?) found`,
		from.String(), to.String(), MostUnmatched)
	return count, err
}
