package delivery

import (
	"context"
	"errors"

	"scoutmail/internal/scout"
	"scoutmail/internal/store/ledger"
	"scoutmail/internal/store/sqldb"
)

// Shadow plans a slot from a run of a trial, and writes it to the trial's ledger, unless it is there already.
func (s *Slots) Shadow(ctx context.Context, trial int64, key scout.SlotKey, id scout.RunID) error {
	if _, err := s.Store.Ledger.ShadowSlot(ctx, key); !errors.Is(err, sqldb.ErrNotFound) {
		return err
	}
	run, err := s.runFor(ctx, key, id)
	switch {
	case err != nil:
		return err
	case run.Shadow != trial:
		return ledger.ErrTrialEnded
	}
	for {
		plan, err := s.Plan(ctx, run)
		if err != nil {
			return err
		}
		if barred := s.Calendar.BarsDate(key.Date); barred != "" {
			plan.Mails, plan.Hold = nil, barred
		}
		if err := s.Store.Ledger.SaveShadow(ctx, trial, key, plan); !errors.Is(err, ledger.ErrStalePlan) {
			return err
		}
	}
}
