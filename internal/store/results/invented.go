package results

import (
	"context"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/sqldb"
)

// inventedSlot is the slot under which invented mail is counted. No real slot's name can have brackets.
const inventedSlot = "(invented)"

// InventedMail is a mail that the demo makes up, with what it led to.
type InventedMail struct {
	Day      scout.Date
	Arm      scout.Arm
	Jobs     []scout.ScoredJob
	Outcomes []InventedOutcome
}

// InventedOutcome is about one job of its mail, or with job 0 about the whole mail.
type InventedOutcome struct {
	Kind scout.ResponseKind
	Job  scout.JobNum
}

// AddInvented adds mail to the totals, and to nothing else. Each call adds it again.
func (s *Store) AddInvented(ctx context.Context, mails []InventedMail) error {
	var events []event
	of := &slot{Name: inventedSlot}
	for _, invented := range mails {
		m := &mail{slot: of, Day: sqldb.DateColumn(invented.Day), Jobs: invented.Jobs, Arm: invented.Arm}
		events = append(events, event{mail: m, measure: Mails})
		for _, outcome := range invented.Outcomes {
			events = append(events, event{mail: m, measure: measureOf[outcome.Kind], job: outcome.Job})
		}
	}
	_, err := s.take(ctx, func(tx *Store, ctx context.Context, _ *cursors) (bool, error) {
		return false, tx.count(ctx, events)
	})
	return err
}

// HasInvented reports whether the report counts any invented mail. Whatever shows the report must then say so.
func (r *Report) HasInvented() bool {
	return slices.ContainsFunc(r.totals.by(BySlot), func(p part) bool { return p.key == inventedSlot })
}
