package experiments

import (
	"context"
	"encoding/json"
	"errors"

	"scoutmail/internal/scout"
)

// AddPerson counts an invented participant, with their mails and their number of outcomes of each kind.
func (s *Sums) AddPerson(arm scout.Arm, mails int, outcomes map[scout.ResponseKind]int) {
	to := s.arm(arm)
	if to.Outcomes == nil {
		to.Outcomes = map[scout.ResponseKind]Sum{}
	}
	to.People++
	to.Mails += mails
	for kind, count := range outcomes {
		sum := to.Outcomes[kind]
		to.Outcomes[kind] = Sum{People: sum.People + 1, Total: sum.Total + count, Squares: sum.Squares + count*count}
	}
}

// AddInvented stores an experiment that the demo makes up. It is over and its sums are final, so it affects no slot.
func (s *Store) AddInvented(ctx context.Context, e scout.Experiment, sums Sums) error {
	sums.Final, sums.Invented = true, true
	settings, settingsErr := json.Marshal(e.Settings)
	encoded, sumsErr := json.Marshal(sums)
	if err := errors.Join(settingsErr, sumsErr); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, `INSERT INTO experiments
		SET trial = 0, name = ?, share = ?, measure = ?, settings = ?, changes = '{}', final_sums = ?,
			started_at = ?, started_revision = 0, stopped_at = ?, stopped_revision = 0`,
		e.Name, e.Share, string(e.Measure), string(settings), string(encoded), e.StartedAt, e.StoppedAt)
	return err
}
