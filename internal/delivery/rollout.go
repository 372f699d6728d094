package delivery

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"scoutmail/internal/scout"
	"scoutmail/internal/store"
)

// capped keeps, of the mails that may go, the limit with the best first jobs.
func capped(mails []*scout.PlannedMail, limit scout.Opt[int]) []*scout.PlannedMail {
	if !limit.Valid {
		return mails
	}
	mails = slices.DeleteFunc(mails, func(mail *scout.PlannedMail) bool { return len(mail.Jobs) == 0 })
	slices.SortStableFunc(mails, func(a, b *scout.PlannedMail) int { return cmp.Compare(b.Jobs[0].Score, a.Jobs[0].Score) })
	return mails[:min(len(mails), limit.V)]
}

// runFor returns a run as a slot uses it. It may be an earlier day's, and the plan goes by the slot's date.
func (s *Slots) runFor(ctx context.Context, key scout.SlotKey, id scout.RunID) (*scout.Run, error) {
	run, err := s.Store.Run(ctx, id)
	if err == nil {
		run.Date = key.Date
	}
	return run, err
}

// Shadow plans a slot from a run of a trial, and writes it to the trial's ledger, unless it is there already.
func (s *Slots) Shadow(ctx context.Context, trial int64, key scout.SlotKey, id scout.RunID) error {
	if _, err := s.Store.ShadowSlot(ctx, key); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	run, err := s.runFor(ctx, key, id)
	switch {
	case err != nil:
		return err
	case run.Shadow != trial:
		return store.ErrTrialEnded
	}
	for {
		plan, err := s.Plan(ctx, run)
		if err != nil {
			return err
		}
		if barred := s.Calendar.BarsDate(key.Date); barred != "" {
			plan.Mails, plan.Hold = nil, barred
		}
		if err := s.Store.SaveShadow(ctx, trial, key, plan); !errors.Is(err, store.ErrStalePlan) {
			return err
		}
	}
}
